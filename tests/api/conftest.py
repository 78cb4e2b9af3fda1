import pytest

from tests.api.clients import client_with_key


@pytest.fixture
def api(db):
    return client_with_key()


@pytest.fixture
def writer(db):
    return client_with_key("--scopes", "write")
