"""What the pages and the API answer. Each function imports its work, to keep start-up light."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext

from apps.catalog.models import Track
from apps.core.names import fold
from apps.game.glossary import load_glossary
from apps.search.models import CategoryWeights, Measure

DEFAULT_LIMIT = 10

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from apps.search.scoring.blend import Evidence, Similarity

MAX_QUERY_WORDS = 12
MAX_QUERY_CHARACTERS = 300


@dataclass(frozen=True)
class Found:
    track_ids: list[int]  # Best first.
    words: set[tuple[str, str]]  # The category and key of each game word that the query names.


@dataclass(frozen=True)
class Described:
    track_ids: "NDArray[np.int64]"  # Best first.
    scores: "NDArray[np.float32]"
    qualities: list[str]  # What the text was taken to mean.
    other_words: list[str]


@dataclass(frozen=True)
class SimilarTrack:
    track: Track
    similarity: "Similarity"


@dataclass(frozen=True)
class SimilarTracks:
    measure: Measure
    results: list[SimilarTrack]
    missing: str | None  # Why there are no results.


def search(text: str) -> Found:
    """Find the tracks that fit every word of the text by title, musician, genre or game word."""
    from apps.search.index import find

    if not (words := fold(text[:MAX_QUERY_CHARACTERS]).split()[:MAX_QUERY_WORDS]):
        return Found([], set())
    return Found(*find(words, load_glossary()))


def search_by_sound(text: str, *, with_model: bool = True) -> Described:
    """Find the music that has every quality in a description, such as "calm piano"."""
    import numpy as np

    from apps.search.descriptions import read_description
    from apps.search.index import qualities

    reading = read_description(text[:MAX_QUERY_CHARACTERS], with_model=with_model)
    if not reading.qualities:
        return Described(np.zeros(0, np.int64), np.zeros(0, np.float32), [], reading.other_words)
    track_ids, scores = qualities.get().best(reading.qualities)
    return Described(track_ids, scores, list(map(str, reading.qualities)), reading.other_words)


def search_beside_names(text: str, *, names_fit: bool) -> tuple[list[int], list[str]]:
    """Return the tracks that a search box finds by their sound, and the qualities that it heard.

    Other words must be names, as in "Bach harpsichord". If the whole text fits some track's names,
    the model is not asked, or "Mozart" would find all classical music.
    """
    described = search_by_sound(text, with_model=not names_fit)
    track_ids = described.track_ids.tolist()
    if track_ids and described.other_words:
        named = set(search(" ".join(described.other_words)).track_ids)
        track_ids = [pk for pk in track_ids if pk in named]
    return track_ids, described.qualities


def search_musicians(text: str) -> list[int]:
    """Return, by name, the musicians whose names hold every word, whatever case and accents."""
    from apps.search.index import names

    return names.get().musicians_with(fold(text[:MAX_QUERY_CHARACTERS]).split()[:MAX_QUERY_WORDS])


def places_that_may_be_named(bare_slug: str) -> list[int]:
    """Return the ids, also of merged places, that may complete this slug. Check their names."""
    from apps.search.index import slugs

    return slugs.get().ids_for(bare_slug)


def tracks_by_title() -> list[int]:
    from apps.search.index import names

    return names.get().ids_by_title.tolist()


def similar_tracks(
    track: Track, measure: Measure = Measure.BLENDED, *, limit: int = DEFAULT_LIMIT
) -> SimilarTracks:
    from apps.search.evidence import evidence_of
    from apps.search.index import nearest
    from apps.search.scoring.blend import TIED_DECIMALS, compare

    weights, with_audio = CategoryWeights.in_force(), measure == Measure.BLENDED
    (ours,) = evidence_of([track], with_audio=with_audio)
    track_ids = nearest(track.pk, ours, weights, limit)

    others = tracks_in_order(track_ids)
    results = [
        SimilarTrack(other, similarity)
        for other, theirs in zip(others, evidence_of(others, with_audio=with_audio), strict=True)
        if (similarity := compare(ours, theirs, weights))
    ]
    # Only while a large index is being rebuilt can its order differ from that of these figures.
    results.sort(key=lambda result: -round(result.similarity.total, TIED_DECIMALS))
    return SimilarTracks(measure, results, None if results else _missing(ours, measure))


def tracks_in_order(track_ids: Sequence[int]) -> list[Track]:
    """Return the tracks with their credits, but for any deleted since the index was read."""
    tracks = Track.objects.with_credits().in_bulk(track_ids)
    return [tracks[pk] for pk in track_ids if pk in tracks]


def _missing(evidence: "Evidence", measure: Measure) -> str:
    if evidence.words:
        return gettext("No other song has been described with the words that count for this one.")
    if measure == Measure.PAPER:
        return gettext("Players have not described this song yet.")
    if evidence.vector is None:
        return gettext(
            "Players have not described this song yet, and there is no analysis of its music."
        )
    return gettext("No other song’s music has been analysed yet.")
