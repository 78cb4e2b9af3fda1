import io

from django.core.management import call_command
from django.test import Client


def make_key(*options, name="guide"):
    output = io.StringIO()
    call_command("create_api_key", name, *options, stdout=output)
    return output.getvalue().strip()


def client_with_key(*options):
    return Client(headers={"Authorization": f"Api-Key {make_key(*options)}"})


def post(client, path, **body):
    return client.post(f"/api/v1/{path}", body, content_type="application/json")


def patch(client, path, **body):
    return client.patch(f"/api/v1/{path}", body, content_type="application/json")


def listed(client, path, member="name"):
    reply = client.get(f"/api/v1/{path}")
    assert reply.status_code == 200, reply.text
    return [item[member] for item in reply.json()["results"]]


def refusal(reply):
    """Return an error's status, its code, and the fields that it names."""
    assert reply["Content-Type"] == "application/json"
    body = dict(reply.json())
    assert isinstance(body.pop("detail"), str)
    return reply.status_code, body.pop("code"), *body
