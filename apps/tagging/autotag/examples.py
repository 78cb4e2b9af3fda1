"""The labelled tracks that a tagger learns from."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import Q, QuerySet

from apps.catalog.models import Credit, Role, Track
from apps.core.batches import batches
from apps.tagging.models import Decision, Judgement
from apps.tagging.profiles import load_profiles
from apps.tagging.taggers.base import Labels

READ_AT_ONCE = 500


@dataclass(frozen=True)
class Examples:
    """Labels, with a row for each of `audio_hashes` and a column for each of `tag_ids`."""

    audio_hashes: Sequence[str]
    tag_ids: Sequence[int]
    labels: Labels

    def __len__(self) -> int:
        return len(self.audio_hashes)

    @cached_property
    def digest(self) -> str:
        names = json.dumps([self.audio_hashes, self.tag_ids, self.labels.words]).encode()
        numbers = self.labels.shares.tobytes() + self.labels.weights.tobytes()
        return hashlib.sha256(names + numbers).hexdigest()

    @property
    def labelled_hashes(self) -> list[str]:
        """The tracks of which anything is known."""
        rows = np.flatnonzero(self.labels.weights.any(axis=1)).tolist()
        return [self.audio_hashes[row] for row in rows]

    def at_most(self, count: int) -> Self:
        """Keep the tracks of which most is known. Among equals, their hashes draw the lots."""
        best = np.argsort(-self.labels.weights.sum(axis=1), kind="stable")[:count]
        return self.laid_out([self.audio_hashes[row] for row in np.sort(best)], like=self)

    def laid_out(self, audio_hashes: Sequence[str], *, like: "Examples") -> Self:
        """Return these labels for other tracks, and another's tags. New cells are unknown."""
        row_of = {audio_hash: row for row, audio_hash in enumerate(self.audio_hashes)}
        column_of = {tag_id: column for column, tag_id in enumerate(self.tag_ids)}
        cells = np.ix_(
            [row_of.get(audio_hash, -1) for audio_hash in audio_hashes],
            [column_of.get(tag_id, -1) for tag_id in like.tag_ids],
        )
        # Index -1 is the padding.
        shares = np.pad(self.labels.shares, (0, 1))[cells]
        weights = np.pad(self.labels.weights, (0, 1))[cells]
        return type(self)(audio_hashes, like.tag_ids, Labels(like.labels.words, shares, weights))


def labelled(tracks: QuerySet[Track]) -> QuerySet[Track]:
    """Leave out the demo: nothing said of it may shape the tags of the user's own music."""
    judged = Q(pk__in=Judgement.objects.values("track"))
    decided = Q(pk__in=Decision.objects.filter(source=Decision.Source.CURATOR).values("track"))
    return tracks.filter(judged | decided, is_demo=False)


def load_examples(tracks: QuerySet[Track]) -> Examples:
    hash_of = dict(labelled(tracks).order_by("audio_hash").values_list("pk", "audio_hash"))
    profiles = load_profiles("track", list(hash_of))
    shares, weights = profiles.evidence.training_labels()
    labels = Labels([tag.word for tag in profiles.tags], shares, weights)
    examples = Examples(list(hash_of.values()), [tag.pk for tag in profiles.tags], labels)
    return examples.laid_out(examples.labelled_hashes, like=examples)


def human_profile_size() -> float | None:
    """Return the mean number of tags on the tracks that people gave any, if there are such."""
    track_ids = list(labelled(Track.objects.music()).values_list("pk", flat=True))
    sizes = load_profiles("track", track_ids).evidence.human.sum(axis=1)
    return float(sizes[sizes > 0].mean()) if sizes.any() else None


def artists_of(audio_hashes: Sequence[str]) -> list[str]:
    """Name each track's first performer, or else its composer. With neither it stands alone."""
    artists: dict[str, str] = {}
    for part in batches(audio_hashes, READ_AT_ONCE):
        credits = Credit.objects.filter(track__audio_hash__in=part)
        for role in [Role.PERFORMER, Role.COMPOSER]:
            names = credits.filter(role=role).values_list("track__audio_hash", "musician__name")
            for audio_hash, name in names:
                artists.setdefault(audio_hash, name)
    return [artists.get(audio_hash, audio_hash) for audio_hash in audio_hashes]
