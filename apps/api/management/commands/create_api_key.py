from argparse import ArgumentParser
from typing import Any

from rest_framework_api_key.models import APIKey

from apps.jobs.commands import BaseCommand
from apps.jobs.errors import ExpectedError


class Command(BaseCommand):
    help = "Makes an API key and prints it. Only its hash is stored, so it is shown this once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="who or what will use it")

    def handle(self, *, name: str, **options: Any) -> None:
        if not 0 < len(name.strip()) <= 50:
            raise ExpectedError("A key's name has 1 to 50 characters.")
        _, key = APIKey.objects.create_key(name=name.strip())
        self.stdout.write(key)
