"""Freezing the pairs with the system's figures, from 0 to 100, and some songs' top tens.

The duplicate-song check asks whether two sets of players would describe one song alike.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from math import ceil
from random import Random
from typing import Any

from django.db.models import Count, Min

from apps.catalog.models import Sound, Track
from apps.core.exceptions import ExpectedError
from apps.evaluation.kinds.likeness.pairs import Pair, best_described_first, find_pairs
from apps.evaluation.kinds.likeness.sets import TOP_TEN, PairSet
from apps.evaluation.models import Stimulus, Study
from apps.evaluation.statistics.likeness import SHARES_OF_WORDS, thinned
from apps.evaluation.stimuli import Drawn, label_of, require_music
from apps.game.engine.agreement import MIN_PLAYERS, Mention, agreed_words
from apps.game.glossary import load_glossary
from apps.game.models import Guess, Variant
from apps.game.word_counts import mentions_of
from apps.jobs.progress import Progress
from apps.recommendations.cards import cards_of
from apps.search.models import CategoryWeights, Measure
from apps.search.results import similar_tracks
from apps.search.scoring.blend import Evidence, compare
from apps.search.scoring.weights import Weights
from apps.search.scoring.words import comparable_words

MAX_SONGS = 30


def split_songs(weights: Weights, random: Random) -> list[dict[str, Any]]:
    """Compare the halves of the most played songs, by words alone. Partners stay together."""
    guesses = Guess.objects.filter(round__game__variant=Variant.FULL, player__is_retracted=False)
    played = guesses.values_list("round__track").annotate(players=Count("player", distinct=True))
    enough = played.filter(players__gte=2 * MIN_PLAYERS).order_by("-players", "round__track_id")
    cards, glossary, songs = cards_of(dict(enough[:MAX_SONGS])), load_glossary(), []
    for track_id, card in sorted(cards.items()):
        met_in = dict(
            guesses.filter(round__track=track_id).values_list("player").annotate(Min("round"))
        )
        rounds = sorted(set(met_in.values()))
        some = set(random.sample(rounds, len(rounds) // 2))
        first = {player for player, round_id in met_in.items() if round_id in some}
        mentions = mentions_of(track_id, glossary)
        halves = _evidence(mentions, first), _evidence(mentions, met_in.keys() - first)
        similarity = compare(*halves, weights)
        total = 100 * similarity.total if similarity else None
        songs.append({"label": label_of(card), "players": len(met_in), "similarity": total})
    return songs


def _evidence(mentions: Sequence[Mention], player_ids: Collection[int]) -> Evidence:
    words: dict[str, dict[str, int]] = {}
    for word in agreed_words([m for m in mentions if m.player_id in player_ids], {}):
        words.setdefault(word.category, {})[word.key] = word.count
    return Evidence(words)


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
