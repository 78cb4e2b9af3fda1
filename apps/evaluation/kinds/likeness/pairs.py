"""Finding pairs for the four sets, without comparing every track with every other."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from django.db.models import Count

from apps.catalog.models import Credit, Track
from apps.evaluation.kinds.likeness.sets import PairSet, set_of
from apps.evaluation.stimuli import playable_tracks, shuffled_ids
from apps.game.categories import Category
from apps.game.models import TrackWord
from apps.jobs.progress import Progress
from apps.search.evidence import evidence_of
from apps.search.models import Measure
from apps.search.results import similar_tracks, tracks_in_order
from apps.search.scoring.blend import Evidence, Similarity, compare
from apps.search.scoring.weights import Weights

# The paper's songs had words in each of these.
WELL_DESCRIBED = [Category.GENRE, Category.INSTRUMENT, Category.MISCELLANEOUS]
MAX_TRACKS_TRIED = 300
RIVALS = 20  # Of each sort, for each track: its nearest, its musicians' own, and any.
CANDIDATES_PER_PAIR = 5


@dataclass(frozen=True)
class Pair:
    tracks: tuple[Track, Track]
    evidence: tuple[Evidence, Evidence]
    similarity: Similarity

    @property
    def ids(self) -> list[int]:
        return [track.pk for track in self.tracks]

    @property
    def categories_lacking(self) -> int:
        return sum(category not in self.similarity.categories for category in WELL_DESCRIBED)


def best_described_first(random: Random) -> list[int]:
    """Return the ids of all playable tracks, in a random order among those equally described."""
    words = TrackWord.objects.filter(category__in=WELL_DESCRIBED).values_list("track")
    described = dict(words.annotate(Count("category", distinct=True)))
    return sorted(shuffled_ids(playable_tracks(), random), key=lambda pk: -described.get(pk, 0))


def find_pairs(
    track_ids: Sequence[int],
    each: int,
    measure: Measure,
    weights: Weights,
    random: Random,
    progress: Progress,
) -> dict[PairSet, list[Pair]]:
    """Return up to `each` pairs for each set, starting from the first of these tracks."""
    found: dict[PairSet, dict[frozenset[int], Pair]] = defaultdict(dict)
    seeds, playable = track_ids[:MAX_TRACKS_TRIED], set(track_ids)
    for tried, track in enumerate(progress.over("Comparing tracks", tracks_in_order(seeds))):
        if tried >= each and all(len(found[s]) >= CANDIDATES_PER_PAIR * each for s in PairSet):
            break
        rivals = playable & _rivals(track, seeds, measure, random) - {track.pk}
        for pair in _pairs_with(track, rivals, measure, weights):
            one, other = ({c.musician_id for c in t.credits.all()} for t in pair.tracks)
            pair_set = set_of(pair.similarity.total, share_a_musician=bool(one & other))
            found[pair_set][frozenset(pair.ids)] = pair
    return {s: _varied(list(found[s].values()), each, random) for s in PairSet}


def _rivals(track: Track, seeds: Sequence[int], measure: Measure, random: Random) -> set[int]:
    nearest = similar_tracks(track, measure, limit=RIVALS).results
    credits = Credit.objects.filter(musician__in=track.credits.values("musician"))
    return {
        *(result.track.pk for result in nearest),
        *credits.values_list("track", flat=True)[:RIVALS],
        *random.sample(seeds, min(RIVALS, len(seeds))),
    }


def _pairs_with(
    track: Track, rival_ids: Collection[int], measure: Measure, weights: Weights
) -> Iterator[Pair]:
    rivals = tracks_in_order(sorted(rival_ids))
    ours, *theirs = evidence_of([track, *rivals], with_audio=measure == Measure.BLENDED)
    for rival, evidence in zip(rivals, theirs, strict=True):
        if similarity := compare(ours, evidence, weights):
            yield Pair((track, rival), (ours, evidence), similarity)


def _varied(candidates: list[Pair], count: int, random: Random) -> list[Pair]:
    """Take the best described, and among those the pairs whose tracks were taken least."""
    random.shuffle(candidates)
    uses: Counter[int] = Counter()
    chosen: list[Pair] = []
    while candidates and len(chosen) < count:
        keys = [(p.categories_lacking, sum(uses[pk] for pk in p.ids)) for p in candidates]
        chosen.append(candidates.pop(keys.index(min(keys))))
        uses.update(chosen[-1].ids)
    return chosen
