"""Freezing the pairs with the system's figures, from 0 to 100, and some songs' top tens."""

from dataclasses import replace
from math import ceil
from random import Random

from apps.catalog.models import Sound, Track
from apps.core.exceptions import ExpectedError
from apps.evaluation.kinds.likeness.duplicates import split_songs
from apps.evaluation.kinds.likeness.pairs import Pair, best_described_first, find_pairs
from apps.evaluation.kinds.likeness.sets import TOP_TEN, PairSet
from apps.evaluation.models import Stimulus, Study
from apps.evaluation.statistics.likeness import SHARES_OF_WORDS, thinned
from apps.evaluation.stimuli import Drawn, label_of, require_music
from apps.jobs.progress import Progress
from apps.search.models import CategoryWeights, Measure
from apps.search.results import similar_tracks
from apps.search.scoring.blend import compare
from apps.search.scoring.weights import Weights
from apps.search.scoring.words import comparable_words

THINNINGS = 20
LIST_LENGTH = 10
SEARCHED_FOR_CLEARED = 100
NO_PAIRS = {
    Measure.PAPER: "No two cleared tracks have words to compare. Have people play the game, or "
    "choose the measure “Words and audio”.",
    Measure.BLENDED: "No two cleared tracks can be compared: run the auto-tagger, or have people "
    "play the game.",
}


def draw(study: Study, random: Random, progress: Progress) -> Drawn:
    require_music()
    measure, weights = Measure(study.measure), CategoryWeights.current().by_category
    each = ceil(study.stimuli_wanted / len(PairSet))
    by_set = find_pairs(best_described_first(random), each, measure, weights, random, progress)
    pairs = [pair for found in by_set.values() for pair in found]
    if not pairs:
        raise ExpectedError(NO_PAIRS[measure])

    drawn = Drawn(shared={"weights": weights, "split_songs": split_songs(weights, random)})
    for pair_set, found in by_set.items():
        drawn.stimuli += [_pair(pair, pair_set, weights, random) for pair in found]
        if len(found) < each:
            drawn.notes.append(f"“{pair_set.label}” has {len(found)} of its {each} pairs.")
    if lacking := sum(pair.categories_lacking > 0 for pair in pairs):
        drawn.notes.append(
            f"Unlike the paper’s, {lacking} of the {len(pairs)} pairs lack words for genre, "
            "instrument or miscellaneous. More games before you open the study would mend that."
        )
    tracks = list(dict.fromkeys(track for pair in pairs for track in pair.tracks))
    for track in random.sample(tracks, min(each, len(tracks))):
        drawn.stimuli += _top_ten(track, measure)
    return drawn


def _pair(pair: Pair, pair_set: PairSet, weights: Weights, random: Random) -> Stimulus:
    similarity, (one, other) = pair.similarity, pair.evidence

    def with_fewer_words(share: float) -> float:
        few, others = (replace(e, words=thinned(e.words, share, random)) for e in pair.evidence)
        found = compare(few, others, weights)
        return round(100 * found.total, 2) if found else 0

    words = comparable_words(one.words, other.words, weights)
    content = {
        "total": 100 * similarity.total,
        "categories": {name: 100 * value for name, value in similarity.categories.items()},
        "basis": similarity.basis,
        "words": words,
        "thinned": [
            [with_fewer_words(share) for _ in range(THINNINGS)]
            for share in (SHARES_OF_WORDS if words else [])
        ],
    }
    label = " / ".join(map(label_of, pair.tracks))
    return Stimulus(label=label, group=pair_set, track_ids=pair.ids, content=content)


def _top_ten(track: Track, measure: Measure) -> list[Stimulus]:
    nearest = (r.track for r in similar_tracks(track, measure, limit=SEARCHED_FOR_CLEARED).results)
    ids = [t.pk for t in nearest if t.is_cleared and t.sound == Sound.MUSIC][:LIST_LENGTH]
    return (
        [Stimulus(label=label_of(track), group=TOP_TEN, track_ids=[track.pk, *ids])] if ids else []
    )
