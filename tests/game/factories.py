"""Builders for games, in memory and on record."""

from django.core.files.base import ContentFile

from apps.game import jobs, word_match
from apps.game.categories import Category
from apps.game.engine import flow, points
from apps.game.engine.snapshots import snapshot
from apps.game.engine.state import Deal, Seat, Terms
from apps.game.models import Clip, Game, Guess, Lobby, Player, Round
from apps.game.readings import Glossary

DEAL = Deal(701, 702, 12.5, "Secret Song", "By Hidden Musician", {})


def new_state(**terms):
    """Two players who have just met."""
    state = flow.new_game(Terms(**terms), Seat(1, channel="one"), 0)
    flow.take_second_seat(state, Seat(2, channel="two"), 0)
    return state


def start_round(state, now=0, deal=DEAL):
    flow.deal(state, state.deals + 1, deal, now)
    for seat in (0, 1):
        flow.be_ready(state, seat, state.deals)
    flow.start(state, state.deals, now)
    return state


def guess(state, seat, text, category="genre", now=1, glossary=None):
    return points.guess(
        state,
        seat,
        serial=state.deals,
        category=Category(category),
        text=text,
        glossary=glossary or Glossary(),
        now=now,
    )


def seen_by(state, seat, now, glossary=None):
    return snapshot(state, seat, now, glossary or Glossary())


def make_player(address="", **fields):
    player = Player.objects.create(address_hash=address, **fields)
    player.address_hash = address or f"address {player.pk}"
    return player


def make_clip(track):
    return Clip.objects.create(track=track, file=ContentFile(b"sound", "clip.mp3"))


def make_game(*players, variant="full", **fields):
    fields = {"lobby": Lobby.open_at("public"), **fields}
    game = Game.objects.create(variant=variant, status="over", **fields)
    game.players.set(players)
    return game


def record_round(track, said, category="genre", clip=None, **fields):
    """Record a game of one round, from each player's words with commas between."""
    played = Round.objects.create(
        game=make_game(*said, **fields),
        number=1,
        track=track,
        clip=clip,
        offset_s=0,
        duration_s=30,
        points=0,
    )
    for player, words in said.items():
        for at_s, text in enumerate(words.split(", ")):
            Guess.objects.create(
                round=played,
                player=player,
                address_hash=player.address_hash,
                category=category,
                text=text,
                key=word_match.key(text),
                at_s=at_s,
                points=0,
            )
    jobs.request_recount([track.pk])
    return played


def words_of(track):
    return dict(track.words.values_list("label", "count"))
