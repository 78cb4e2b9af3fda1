from itertools import combinations

import huggingface_hub
import numpy as np
import pytest

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.places import encoder
from apps.tagging.places.encoder import Encoder
from benchmarks.baselines.plain_encoder import PlainEncoder


def write_junk(repository, name, revision, local_dir):
    (local_dir / name).parent.mkdir(parents=True, exist_ok=True)
    (local_dir / name).write_text("junk")


def refuse(*args, **kwargs):
    raise ConnectionError("no route")


def test_texts_that_mean_the_same_are_close_in_any_language(text_model):
    *castles, cake = text_model.encode(
        ["an old castle", "un vieux château", "古老的城堡", "lemon cake"]
    )
    for one, other in combinations(castles, 2):
        assert one @ other > one @ cake + 0.5


def test_a_vector_does_not_depend_on_the_other_texts(text_model):
    texts = ["a red house", "a loud bar", "a red house by the sea", "金閣寺", "a dark cave"]
    together = Encoder.encode(text_model, texts)
    assert (together == [Encoder.encode(text_model, [text])[0] for text in texts]).all()


def test_eight_bit_products_give_the_vectors_of_the_plain_arithmetic(text_model, settings):
    texts = ["A quiet garden.", "Największa ceglana twierdza, siedziba wielkich mistrzów.", "城 🏰"]
    plain = PlainEncoder(settings.MODEL_DIR)
    for text, vector in zip(texts, text_model.encode(texts), strict=True):
        assert vector @ plain.encode(text) > 0.99


def test_a_text_of_any_length_and_script_gives_a_unit_vector(text_model):
    assert np.linalg.norm(text_model.encode(["城 🏰 " * 2000])) == pytest.approx(1)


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
    with pytest.raises(ExpectedError, match=rf"model\.safetensors .* into {tmp_path}.*no route"):
        encoder.fetch(tmp_path, Progress())


def test_a_damaged_model_says_what_to_delete(tmp_path):
    for name in encoder.FILES:
        write_junk("", name, "", tmp_path / encoder.FOLDER)
    with pytest.raises(ExpectedError, match=f"Delete {tmp_path}"):
        encoder.Encoder(tmp_path)
