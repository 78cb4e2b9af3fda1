"""Curators' rulings, and the recounts that they call for."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from apps.core.batches import batches
from apps.core.transactions import locked
from apps.game import jobs, store, word_counts
from apps.game.engine import flow
from apps.game.engine.state import Ending
from apps.game.glossary import load_glossary, recent_glossary
from apps.game.models import Block, Guess, Player, Synonym
from apps.game.translations import translations
from apps.game.word_match import key

TEXTS_PER_QUERY = 500


@contextmanager
def changing_glossary() -> Iterator[None]:
    """Wrap a change to synonyms or blocks, to recount the tracks whose words now read otherwise."""
    with locked("glossary"):
        before = load_glossary()
        yield
        after = load_glossary()
        typed = Guess.objects.values_list("text", flat=True).distinct()
        changed = [text for text in typed if before.read(text) != after.read(text)]
        for texts in batches(changed, TEXTS_PER_QUERY):
            _recount(Guess.objects.filter(text__in=texts))
        transaction.on_commit(recent_glossary.forget)


def block(texts: Collection[str], kind: Block.Kind) -> None:
    with changing_glossary():
        Block.objects.bulk_create(
            [Block(text=text, kind=kind) for text in texts if text], ignore_conflicts=True
        )


def merge(texts: Collection[str], into: str) -> None:
    """Make each of the words, with its own synonyms, count as one."""
    with changing_glossary():
        glossary = load_glossary()
        target = glossary.read(into)
        # By its English, so that a word takes its translations along.
        readings = filter(None, map(glossary.read, texts))
        meanings = {reading.key: translations().in_english(reading.label) for reading in readings}
        meanings.pop(target.key if target else key(into), None)
        Synonym.objects.bulk_create(Synonym(word=word, means=into) for word in meanings.values())


@transaction.atomic
def set_retracted(players: QuerySet[Player], *, is_retracted: bool) -> int:
    """Take back, or restore, all that these players gave. Return how many that changed."""
    player_ids = list(players.exclude(is_retracted=is_retracted).values_list("pk", flat=True))
    Player.objects.filter(pk__in=player_ids).update(is_retracted=is_retracted)
    _recount(Guess.objects.filter(player__in=player_ids))
    return len(player_ids)


@transaction.atomic
def erase(player: Player) -> None:
    """Delete a player with all that they typed, ending any game that they are in."""
    for game in player.games.all():
        # Two moves, because ending a game records its last round from the state.
        ended, _ = store.apply(
            store.Copy.of(game), lambda state: flow.end(state, Ending.PARTNER_LEFT, time.time())
        )
        store.apply(ended, lambda state: flow.forget(state, state.seat_of(player.pk)))
    _recount(player.guesses.all())
    player.delete()


def _recount(guesses: QuerySet[Guess]) -> None:
    """The first tracks are recounted while the curator waits. The job does the rest."""
    jobs.request_recount(guesses.values_list("round__track", flat=True).distinct())
    transaction.on_commit(word_counts.recount_some)
