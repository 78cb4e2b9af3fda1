import huggingface_hub
import numpy as np
import pytest

from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.places import encoder


def write_junk(repository, name, revision, local_dir):
    (local_dir / name).parent.mkdir(parents=True, exist_ok=True)
    (local_dir / name).write_text("junk")


def refuse(*args, **kwargs):
    raise ConnectionError("no route")


def test_texts_that_mean_the_same_are_close(encode):
    fort, castle, cake = map(encode, ["a fortress", "a castle", "lemon cake"])
    assert fort @ castle > fort @ cake + 0.3


def test_a_text_of_any_length_and_script_gives_a_unit_vector(encode):
    assert np.linalg.norm(encode("城 🏰 " * 2000)) == pytest.approx(1)


def test_the_model_is_fetched_once_and_says_so(tmp_path, monkeypatch):
    progress = Progress()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", write_junk)
    encoder.fetch(tmp_path, progress)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    encoder.fetch(tmp_path, progress)

    [note] = progress.notes
    assert encoder.REPOSITORY in note


def test_a_failed_download_says_which_files_to_put_where(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(ExpectedError, match=rf"tokenizer\.json .* into {tmp_path}.*no route"):
        encoder.fetch(tmp_path, Progress())


def test_a_damaged_model_says_what_to_delete(tmp_path):
    for name in encoder.FILES:
        write_junk("", name, "", tmp_path / encoder.FOLDER)
    with pytest.raises(ExpectedError, match=f"Delete {tmp_path}"):
        encoder.Encoder(tmp_path)
