import pytest
from django.contrib.auth.models import Group
from django.test import Client


@pytest.fixture
def client_of(django_user_model):
    """Log in as a new member of staff, who is in this ready-made group or in none."""

    def log_in(role=None):
        user = django_user_model.objects.create_user(role or "guest", is_staff=True)
        if role:
            user.groups.add(Group.objects.get(name__iexact=role))
        client = Client()
        client.force_login(user)
        return client

    return log_in


@pytest.fixture
def curator(client_of):
    return client_of("curator")
