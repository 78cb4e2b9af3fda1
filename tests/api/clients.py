import io

from django.core.management import call_command
from django.test import Client


def make_key(*options):
    output = io.StringIO()
    call_command("create_api_key", "guide", *options, stdout=output)
    return output.getvalue().strip()


def client_with_key(*options):
    return Client(headers={"Authorization": f"Api-Key {make_key(*options)}"})
