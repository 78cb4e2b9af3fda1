import pytest
from django.test import Client
from rest_framework_api_key.models import APIKey


@pytest.fixture
def api(db):
    _, key = APIKey.objects.create_key(name="guide")
    return Client(headers={"Authorization": f"Api-Key {key}"})
