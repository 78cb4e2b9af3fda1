import pytest


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    monkeypatch.setattr("apps.tagging.taggers.paper.forests.TREES", 40)
