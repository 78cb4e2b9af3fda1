from random import Random

import pytest

from apps.catalog.models import Genre
from apps.demo import contents
from apps.game import dealer, word_counts
from apps.game.engine.points import FORBIDDEN_AFTER
from apps.game.engine.state import Scored
from apps.game.glossary import load_glossary
from apps.game.models import Lobby, Player
from benchmarks import solo_play
from tests.factories import make_track
from tests.game.factories import make_clip, make_player, new_state, record_round, start_round


@pytest.fixture
def clip(db):
    return make_clip(make_track("Air", genre=Genre.objects.get(name="Jazz")))


def play(clip, *performances):
    for said in performances:
        record_round(clip.track, {make_player(): said}, clip=clip)
    word_counts.recount_some()


def script(player_id=0, used_up=()):
    state = new_state()
    state.seats[0].player_id, state.seats[1].player_id = player_id, None
    state.scored = {word: Scored(word, FORBIDDEN_AFTER) for word in used_up}
    start_round(state, deal=dealer.deal(state, Random(0)))
    partner, words = dealer.script(state, load_glossary(), Random(0))
    return partner, {word.text for word in words}


def test_only_words_that_others_have_borne_out_are_replayed(clip):
    play(clip, "jazz, swing, bop, dunno, shit")
    partner, words = script()
    assert (partner, words >= {"jazz", "Air"}, "dunno" in words) == ("bot", True, False)
    play(clip, "jazz, swing, bop, asdf, shit")
    assert script() == ("replay", {"jazz", "swing", "bop"})


def test_jokers_who_agree_are_not_replayed_and_crowd_out_no_fact(clip):
    play(clip, *[", ".join(f"junk {number}" for number in range(25))] * 2)
    partner, words = script()
    assert (partner, words >= {"jazz", "Air"}) == ("bot", True)


def test_a_replay_needs_a_fact_that_the_team_has_not_used_up(clip):
    play(clip, *["jazz, swing, bop, cool"] * 2)
    assert [script()[0], script(used_up=["jazz"])[0]] == ["replay", "bot"]


def test_nobody_meets_their_own_play_a_retracted_players_or_a_private_lobbys(clip):
    said = "jazz, swing, bop"
    record_round(clip.track, {make_player(): said, make_player(): said})  # On another clip.
    play(clip, said)
    performer = Player.objects.last()
    assert [script()[0], script(performer.pk)[0]] == ["replay", "bot"]
    Lobby.objects.update(is_private=True)
    assert script()[0] == "bot"
    Lobby.objects.update(is_private=False)
    Player.objects.filter(pk=performer.pk).update(is_retracted=True)
    assert script()[0] == "bot"


@pytest.mark.once
def test_right_answers_survive_among_jokers_and_see_no_blocked_word(db):
    """`benchmarks.solo_play`, on a few of the demo's pieces and without their sound."""
    for piece in contents.pieces()[:8]:
        make_clip(make_track(piece.title, genre=Genre.objects.get(name=piece.genre)))
    tally = solo_play.simulate(solo_play.demo_answers(), games=45, longest_game=8)
    assert tally.survival("right") >= 0.95
    assert tally.rounds["right", "replay"] > 0
    assert tally.blocked_words_seen == []
