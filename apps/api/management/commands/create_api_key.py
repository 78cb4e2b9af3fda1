from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from apps.api.models import DEFAULT_REQUESTS_A_MINUTE, ApiKey, Scope
from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand, positive

MAX_RATE = 1_000_000_000


def scope_list(text: str) -> set[Scope]:
    names = text.lower().replace(",", " ").split()
    if not names or not set(names) <= set(Scope.values):
        raise ArgumentTypeError(f"choose from {', '.join(Scope.values)}, with commas between")
    return set(map(Scope, names))


class Command(BaseCommand):
    help = "Makes an API key and prints it. Only its hash is stored, so it is shown this once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="who or what will use it")
        parser.add_argument(
            "--scopes",
            type=scope_list,
            default="read,feedback",
            help="any of read, feedback and write, with commas between (default: %(default)s)",
        )
        parser.add_argument(
            "--rate",
            type=positive,
            default=DEFAULT_REQUESTS_A_MINUTE,
            help="the most requests a minute (default: %(default)s)",
        )

    def handle(self, *, name: str, scopes: set[Scope], rate: int, **options: Any) -> None:
        if not 0 < len(name.strip()) <= 50:
            raise ExpectedError("A key's name has 1 to 50 characters.")
        if rate > MAX_RATE:
            raise ExpectedError(f"The rate is at most {MAX_RATE:,}.")
        _, key = ApiKey.objects.create_key(
            name=name.strip(),
            can_read=Scope.READ in scopes or Scope.WRITE in scopes,
            can_give_feedback=Scope.FEEDBACK in scopes,
            can_write=Scope.WRITE in scopes,
            requests_a_minute=rate,
        )
        self.stdout.write(key)
