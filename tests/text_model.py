"""Many tests tag or rank new places, so each process loads the model, and reads a text, once."""

from functools import cache

import numpy as np
import pytest
from django.conf import settings

from apps.tagging.places import encoder
from apps.tagging.places.encoder import Encoder
from tests.services import missing


class RememberingEncoder(Encoder):
    def __init__(self, model_dir, **options):
        super().__init__(model_dir, **options)
        self.known = {}

    def encode(self, texts):
        new = [text for text in texts if text not in self.known]
        self.known.update(zip(new, super().encode(new), strict=True))
        return np.array([self.known[text] for text in texts]).reshape(-1, encoder.DIMENSIONS)


@pytest.fixture(scope="session", autouse=True)
def shared_encoders():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoder, "Encoder", cache(RememberingEncoder))
        yield


@pytest.fixture(scope="session")
def text_model(shared_encoders):
    if not encoder.is_installed(settings.MODEL_DIR):
        missing("no text model: `make test` fetches it")
    return encoder.Encoder(settings.MODEL_DIR)
