import pytest

from apps.backups import inventory
from tests.backups.sites import first_release_site


@pytest.fixture(autouse=True)
def no_settling(monkeypatch):
    monkeypatch.setattr(inventory, "SETTLE_S", 0)


@pytest.fixture(scope="session")
def first_release_backup(tmp_path_factory):
    site = first_release_site(tmp_path_factory.mktemp("first"))
    assert "Upgrading" not in site.run("backup", "site.zip").stderr
    return site.folder / "site.zip"
