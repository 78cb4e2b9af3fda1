"""Choosing a game's next clip, and what a stand-in says about it."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from django.db.models import Exists, OuterRef

from apps.catalog.models import Track
from apps.core import languages
from apps.game import clips
from apps.game.categories import Category
from apps.game.engine import bot, stand_ins
from apps.game.engine.state import Deal, Partner, State, Word
from apps.game.models import Clip, Guess, Round, TrackWord
from apps.game.readings import Glossary
from apps.tagging.profiles import profile_of

ROUNDS_REMEMBERED = 200  # A player has seen these tracks revealed, so others come first.
TRACKS_TRIED = 5
STOCK_LIST_LASTS_S = 5

_cutting = threading.Lock()  # A crowd that finds the stock empty shares one new clip.


@dataclass(frozen=True)
class Candidate:
    deal: Deal
    was_played: bool


def deal(state: State, random: Random) -> Deal | None:
    """Return a clip of the track with the least data that is new to the players, if any is."""
    player_ids = [seat.player_id for seat in state.humans]
    recent = Round.objects.filter(game__players__in=player_ids).order_by("-pk")
    heard = {*state.heard_track_ids, *recent.values_list("track", flat=True)[:ROUNDS_REMEMBERED]}
    is_solo = state.stand_in_seat is not None
    # Once they have heard everything, tracks repeat: from earlier games, and then from this one.
    for avoided in (heard, state.heard_track_ids, state.heard_track_ids[-1:], []):
        if dealt := _from_stock(avoided, is_solo, random) or _cut_now(avoided, is_solo, random):
            return dealt
    return None


def may_be_played(dealt: Deal) -> bool:
    """Check rights afresh, since the list that the clip was dealt from may be a moment old."""
    if clips.playable_clip(dealt.clip_id):
        return True
    forget_stock()
    return False


def attribution(dealt: Deal, language: str) -> str:
    track = Track.objects.with_credits().filter(pk=dealt.track_id).first()
    with languages.override(language):
        return track.full_attribution if track else dealt.attribution


def forget_stock() -> None:
    _stock.cache_clear()


def script(state: State, glossary: Glossary, random: Random) -> tuple[Partner, list[Word]]:
    """Return an earlier player's words on this round's clip or, failing that, the bot's."""
    assert state.round is not None
    dealt, round_s = state.round.deal, state.terms.round_s
    earlier = Guess.objects.filter(
        round__clip=dealt.clip_id,
        round__game__lobby__is_private=False,  # Erasing a study's player would miss the copies.
        player__is_retracted=False,
        at_s__lt=round_s,
    ).exclude(player__in=[seat.player_id for seat in state.seats if seat.player_id])
    rows = earlier.order_by("pk").values_list("round", "player", "category", "text", "at_s")
    performances: dict[tuple[int, int], list[tuple[str, str, float]]] = defaultdict(list)
    for row in rows:
        performances[row[:2]].append(row[2:])
    return stand_ins.script(state, performances.values(), _knowledge(dealt), glossary, random)


def _knowledge(dealt: Deal) -> bot.Knowledge:
    tracks = Track.objects.with_credits().select_related("suggested_genre")
    if (track := tracks.filter(pk=dealt.track_id).first()) is None:
        return bot.Knowledge(dealt.title)
    agreed = track.words.order_by("-count", "key")
    return bot.Knowledge(
        title=track.title,
        musicians=track.musician_names,
        genres=[*track.genre_names, *map(str, filter(None, [track.suggested_genre]))],
        tags=[entry.tag.name for entry in profile_of(track)],
        agreed=[(Category(word.category), word.label) for word in agreed],
    )


def _from_stock(avoided: Collection[int], is_solo: bool, random: Random) -> Deal | None:
    def order(candidate: Candidate) -> tuple[int, bool, float]:
        # Someone alone is best used where another has been: that gives a replay, and agreement.
        is_first_hearing = is_solo and not candidate.was_played
        return sum(candidate.deal.word_counts.values()), is_first_hearing, random.random()

    stock = _stock(int(time.monotonic() / STOCK_LIST_LASTS_S))
    candidates = [candidate for candidate in stock if candidate.deal.track_id not in avoided]
    return min(candidates, key=order).deal if candidates else None


def _cut_now(avoided: Collection[int], is_solo: bool, random: Random) -> Deal | None:
    with _cutting:
        if dealt := _from_stock(avoided, is_solo, random):
            return dealt
        for track in clips.neediest_tracks().exclude(pk__in=avoided)[:TRACKS_TRIED]:
            if clips.in_stock().filter(track=track).exists() or clips.cut_clip(track, random).file:
                forget_stock()
                return _from_stock(avoided, is_solo, random)
    return None


@lru_cache(maxsize=1)
def _stock(period: int) -> list[Candidate]:
    """List the stock once for all the games that ask within one period."""
    played = Exists(Round.objects.filter(clip=OuterRef("pk")))
    stock = list(clips.in_stock().annotate(was_played=played))
    tracks = Track.objects.with_credits().in_bulk([clip.track_id for clip in stock])
    counts: dict[int, Counter[Category]] = defaultdict(Counter)
    words = TrackWord.objects.filter(track__in=tracks).values_list("track", "category", "count")
    for track_id, category, count in words:
        counts[track_id][Category(category)] += count
    return [
        Candidate(_deal_of(clip, track, counts[track.pk]), clip.was_played)
        for clip in stock
        if (track := tracks.get(clip.track_id))
    ]


def _deal_of(clip: Clip, track: Track, counts: Counter[Category]) -> Deal:
    return Deal(
        clip.pk,
        track.pk,
        clip.offset_s,
        track.title,
        track.full_attribution,
        dict(counts),
        tuple(track.musician_names),
    )
