import pytest
from django.test import Client

from apps.api.models import ApiKey


@pytest.fixture
def api(db):
    _, key = ApiKey.objects.create_key(name="guide")
    return Client(headers={"Authorization": f"Api-Key {key}"})
