from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module
from pathlib import Path
from random import Random

import pytest
from django.apps import apps
from django.db import connections

from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.demo.lifecycle import remove_demo
from apps.game import dealer, matchmaking, store, word_counts
from apps.game.categories import Category
from apps.game.engine import flow
from apps.game.engine.state import Partner, Word
from apps.game.models import Game, Guess, Lobby, Recount, TrackWord
from apps.game.receivers import after_migrations
from apps.jobs.models import Job
from tests.factories import make_track
from tests.game.factories import (
    guess,
    make_clip,
    make_game,
    make_player,
    record_round,
    seen_by,
    start_round,
    words_of,
)


def join(player, lobby=None, now=0):
    lobby = lobby or Lobby.open_at("public")
    return matchmaking.join(player.pk, lobby.pk, player.address_hash, now, Random(0))


@pytest.fixture
def track(db):
    return make_track(is_demo=True)


@pytest.fixture
def in_play(track):
    """A copy of a game whose first round has one match."""
    make_clip(track)
    join(make_player())
    copy = join(make_player())
    dealt = dealer.deal(copy.state, Random(0))
    copy, _ = store.apply(copy, lambda state: start_round(state, deal=dealt))
    return store.apply(copy, lambda state: [guess(state, seat, "calm") for seat in (0, 1)])[0]


def test_players_meet_only_in_one_lobby_and_never_themselves(db):
    ada, bob, cat = (make_player() for _ in range(3))
    study = Lobby.objects.create(slug="study", variant="control", is_supervised=True)
    waiting = join(ada)
    assert join(ada) == waiting
    control = join(bob, study)
    assert (control.state.terms.is_control, control.state.seats[0].address_hash) == (True, "")
    assert Game.objects.get(pk=control.game_id).variant == "control"
    assert join(cat).game_id == waiting.game_id


def test_nobody_is_seated_at_a_game_that_lost_its_socket(db):
    assert join(make_player()).game_id != join(make_player(), now=60).game_id


def test_games_are_limited(db, monkeypatch):
    monkeypatch.setattr(matchmaking, "MAX_GAMES_PER_HOUR", 1)
    ada = make_player()
    store.apply(join(ada), lambda state: flow.leave(state, 0, 1))
    with pytest.raises(ExpectedError, match="in an hour"):
        join(ada)


def test_moves_made_at_once_on_one_copy_are_all_kept_and_score_once(in_play):
    def move(number):
        with closing(connections["default"]):
            return store.apply(in_play, lambda s: guess(s, number % 2, f"word {number // 4}"))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(move, range(40)))
    state = store.load(in_play.game_id).state
    assert (len(state.round.words), state.score) == (22, 11_000)


def test_an_abandoned_game_is_ended_with_its_words_and_score(track, in_play):
    assert store.end_abandoned(40) == 0
    assert store.end_abandoned(1000) == 1
    assert [*Game.objects.values_list("status", "score")] == [("over", 1000)]
    word_counts.recount_some()
    assert words_of(track) == {"calm": 1}


@pytest.mark.parametrize(("text", "boards"), [("pop", [1000, 2000]), ("jazz", [1000])])
def test_two_peoples_score_stands_when_one_leaves_first(in_play, client, text, boards):
    def finish(state):
        flow.leave(state, 1, 2)
        flow.give_script(state, 1, Partner.BOT, [Word(Category.GENRE, "pop", "pop", 3)])
        guess(state, 0, text, now=4)
        flow.tick(state, 5)
        flow.leave(state, 0, 6)

    state = store.apply(in_play, finish)[0].state
    shown = client.get("/play/leaderboard/").context["boards"].values()
    assert [entry.score for board in shown for entry in board] == boards
    assert [seen_by(state, seat, 6)["score"] for seat in (1, 0)] == [1000, boards[-1]]


@pytest.mark.parametrize("is_supervised", [False, True])
def test_two_on_one_network_are_told_so_unless_each_counts(track, is_supervised):
    lobby = Lobby.objects.create(slug="group", is_supervised=is_supervised)
    state = start_round([join(make_player("home"), lobby) for _ in range(2)][-1].state)
    assert seen_by(state, 0, 1)["round"]["partner"]["shares_network"] != is_supervised


def test_an_upgrade_finds_pairs_scores_and_applies_the_default_blocks(track):
    upgrade = import_module("apps.game.migrations.0004_past_games")
    ada, bob = make_player(), make_player()
    said = {ada: "rock, shit, pop", bob: "rock, shit"}
    record_round(track, said, score=1500, had_stand_in=True)
    record_round(track, {ada: "rock"}, score=500, had_stand_in=True)
    make_game(ada, bob, score=250)
    Guess.objects.update(points=500)
    TrackWord.objects.create(track=track, category="genre", key="shit", label="shit", count=1)
    Recount.objects.all().delete()
    Job.objects.all().delete()

    upgrade.find_pair_scores(apps, None)
    upgrade.recount_words(apps, None)
    after_migrations()
    assert [*Game.objects.order_by("pk").values_list("pair_score", flat=True)] == [1000, 0, 250]
    assert Job.objects.get().kind == "count_words"
    word_counts.recount_some()
    assert words_of(track) == {"rock": 1}


def test_a_track_can_be_deleted_in_mid_round(track, in_play):
    file = Path(track.clips.get().file.path)
    track.delete()
    copy, _ = store.apply(in_play, lambda state: flow.tick(state, 30))
    assert (copy.state.phase, Game.objects.get().score, file.exists()) == ("dealing", 1000, False)


def test_playing_on_the_demo_does_not_keep_it(track, in_play):
    store.end_abandoned(1000)
    word_counts.recount_some()
    assert track.judgements.exists()
    remove_demo()
    assert (Track.objects.count(), Guess.objects.count(), Game.objects.count()) == (0, 0, 1)
