import os
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.taggers.listener import is_installed, weights
from apps.tagging.taggers.listener.weights import TENSORS_FILE, WHEEL_NAME, obtain_checkpoints

CHECKPOINTS = {"MSD_musicnn": b"first", "MTT_musicnn": b"second"}


def write_wheel(folder, checkpoints):
    folder.mkdir(exist_ok=True)
    with ZipFile(folder / WHEEL_NAME, "w") as wheel:
        for name, content in checkpoints.items():
            wheel.writestr(f"musicnn/{name}/{TENSORS_FILE}", content)
        wheel.writestr("musicnn-0.1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr(
            "musicnn-0.1.0.dist-info/METADATA",
            "Metadata-Version: 2.1\nName: musicnn\nVersion: 0.1.0\nRequires-Dist: tensorflow\n",
        )
    return folder / WHEEL_NAME


@pytest.fixture(autouse=True)
def published(tmp_path, monkeypatch):
    """A small wheel that has the expected hashes, in the only place where pip looks."""
    wheel = write_wheel(tmp_path / "index", CHECKPOINTS)
    digests = {name: weights.sha256(content) for name, content in CHECKPOINTS.items()}
    monkeypatch.setattr(weights, "CHECKPOINT_SHA256", digests)
    monkeypatch.setattr(weights, "WHEEL_SHA256", weights.sha256(wheel.read_bytes()))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(wheel.parent))
    return wheel


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "models"


def test_workers_that_start_together_download_once_and_say_so(folder):
    assert not is_installed(folder)
    progress = Progress()

    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(obtain_checkpoints, [folder] * 3, [progress] * 3))

    assert found == [CHECKPOINTS] * 3
    assert is_installed(folder)
    [note] = progress.notes
    assert "Downloading" in note


@pytest.mark.parametrize("form", ["wheel", "unpacked wheel", "checkpoints"])
def test_what_an_operator_provides_is_used_as_it_is(folder, published, form):
    if form == "wheel":
        write_wheel(folder, CHECKPOINTS)
    else:
        with ZipFile(published) as wheel:
            wheel.extractall(folder)
        folder = folder / "musicnn" if form == "checkpoints" else folder
    published.unlink()
    before, progress = set(folder.rglob("*")), Progress()

    assert obtain_checkpoints(folder, progress) == CHECKPOINTS
    assert (set(folder.rglob("*")), progress.notes) == (before, [])


def test_a_damaged_wheel_is_replaced(folder, published):
    folder.mkdir()
    (folder / WHEEL_NAME).write_bytes(published.read_bytes()[:100])

    assert not is_installed(folder)
    assert obtain_checkpoints(folder, Progress()) == CHECKPOINTS


def test_other_weights_under_the_same_name_are_refused(folder, published):
    write_wheel(published.parent, CHECKPOINTS | {"MTT_musicnn": b"other"})

    assert not is_installed(published.parent)
    with pytest.raises(ExpectedError, match="not the published one"):
        obtain_checkpoints(folder, Progress())
    assert not list(folder.rglob("*.whl"))


def test_a_failed_download_says_how_to_mend_it(folder, published):
    published.unlink()

    with pytest.raises(ExpectedError, match="No matching distribution") as raised:
        obtain_checkpoints(folder, Progress())

    for advice in ["pip download --no-deps musicnn==0.1.0", str(folder), "--tagger paper"]:
        assert advice in str(raised.value)


def test_a_folder_that_cannot_be_made_is_an_expected_failure(folder):
    folder.touch()

    with pytest.raises(ExpectedError, match="cannot get musicnn's weights"):
        obtain_checkpoints(folder, Progress())
