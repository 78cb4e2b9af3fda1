from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from django.db import connections

from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.demo.lifecycle import remove_demo
from apps.game import dealer, matchmaking, store, word_counts
from apps.game.engine import flow
from apps.game.models import Game, Guess, Lobby
from tests.factories import make_track
from tests.game.factories import guess, make_clip, make_player, start_round, words_of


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
