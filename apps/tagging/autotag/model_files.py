"""A model version's file: plain arrays, so that loading one can run no code."""

import uuid
from dataclasses import dataclass
from typing import Any
from zipfile import BadZipFile

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from apps.core.storage import media
from apps.core.storage.scratch import scratch_folder
from apps.tagging.autotag.examples import Examples
from apps.tagging.models import ModelVersion
from apps.tagging.taggers.base import Labels, Model, Tagger

FORMAT = 1  # Raise it when a tagger learns or predicts differently, and every site retrains.
FOLDER = "model-versions"
MODEL_PREFIX = "model."
KEEP = 5


@dataclass(frozen=True)
class ModelFile:
    """A model, and the labels and folds of its scores, on which others are compared with it."""

    model: Model
    sample: Examples
    folds: NDArray[np.intp]


def write(content: ModelFile) -> str:
    """Store the file, and return its name."""
    arrays: dict[str, Any] = {
        "format": FORMAT,
        "audio_hashes": np.array(content.sample.audio_hashes, "S"),
        "tag_ids": content.sample.tag_ids,
        "words": content.sample.labels.words,
        "shares": content.sample.labels.shares,
        "weights": content.sample.labels.weights,
        "folds": content.folds,
        **{MODEL_PREFIX + key: array for key, array in content.model.to_arrays().items()},
    }
    with scratch_folder() as folder, (folder / "model.npz").open("w+b") as file:
        np.savez(file, allow_pickle=False, **arrays)
        return media.save(f"{FOLDER}/{uuid.uuid4().hex}.npz", file)


def read(version: ModelVersion, tagger: Tagger) -> ModelFile | None:
    """Return None if the file is gone, damaged, or made by code that this code cannot follow."""
    if not version.file or version.extractor != tagger.extractor:
        return None
    try:
        with (
            media.local_path(str(version.file)) as path,
            path.open("rb") as file,
            np.load(file, allow_pickle=False) as archive,
        ):
            arrays = dict(archive)
        if arrays["format"] != FORMAT:
            return None
        model = tagger.load(
            {
                key.removeprefix(MODEL_PREFIX): array
                for key, array in arrays.items()
                if key.startswith(MODEL_PREFIX)
            }
        )
        labels = Labels(arrays["words"].tolist(), arrays["shares"], arrays["weights"])
        audio_hashes = arrays["audio_hashes"].astype(str).tolist()
        sample = Examples(audio_hashes, arrays["tag_ids"].tolist(), labels)
        return ModelFile(model, sample, arrays["folds"])
    except (OSError, BadZipFile, EOFError, KeyError, ValueError):
        return None


def prune(tagger_name: str, extractor: str) -> None:
    """Keep a tagger's last used and last trained files. The scores of the others remain."""
    versions = ModelVersion.objects.with_file().filter(tagger=tagger_name)
    current = versions.filter(extractor=extractor)
    kept = {*_ids(current.last_used_first()), *_ids(current)}
    versions.exclude(pk__in=kept).exclude(status=ModelVersion.Status.IN_USE).update(file="")
    # This also clears away what a killed job left behind.
    wanted = set(ModelVersion.objects.with_file().values_list("file", flat=True))
    for name in {file.name for file in media.walk(FOLDER)} - wanted:
        media.delete(name)


def _ids(versions: QuerySet[ModelVersion]) -> list[int]:
    return list(versions.values_list("pk", flat=True)[:KEEP])
