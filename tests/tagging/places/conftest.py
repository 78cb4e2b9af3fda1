from functools import cache

import pytest
from django.conf import settings

from apps.tagging.places import encoder
from tests.conftest import missing


@pytest.fixture(scope="session")
def encode():
    if not encoder.is_installed(settings.MODEL_DIR):
        missing("no text model: `make test` fetches it")
    return cache(encoder.Encoder(settings.MODEL_DIR).encode)
