"""The duplicate-song check: would two sets of players describe one song alike?"""

from collections.abc import Collection, Sequence
from random import Random
from typing import Any

from django.db.models import Count, Min

from apps.evaluation.stimuli import label_of
from apps.game.engine.agreement import MIN_PLAYERS, Mention, agreed_words
from apps.game.glossary import load_glossary
from apps.game.models import Guess, Variant
from apps.game.word_counts import mentions_of
from apps.recommendations.cards import cards_of
from apps.search.scoring.blend import Evidence, compare
from apps.search.scoring.weights import Weights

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
