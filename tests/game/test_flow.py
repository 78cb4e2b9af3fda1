from random import Random

import msgspec
import pytest

from apps.game.categories import Category
from apps.game.engine import bot, flow
from apps.game.engine.state import Partner, Seat, Terms, Word, decode, encode
from tests.game.factories import DEAL, guess, new_state, seen_by, start_round


def pass_both(state):
    for seat in (0, 1):
        flow.ask_to_pass(state, seat, state.deals, 5)


def test_a_match_earns_another_round_and_none_ends_the_game():
    state = start_round(new_state())
    guess(state, 0, "rock")
    guess(state, 1, "rock")
    flow.tick(state, 29.9)
    assert state.phase == "playing"
    flow.tick(state, 30)
    assert (state.phase, state.last_round.outcome) == ("dealing", "matched")
    flow.tick(start_round(state, 40), 70)
    assert (state.ending, state.score, state.rounds_played) == ("no match", 1000, 2)


def test_passing_takes_both_players_and_runs_out():
    state = start_round(new_state())
    flow.ask_to_pass(state, 0, state.deals, 5)
    assert seen_by(state, 1, 5)["round"]["partner"]["wants_pass"]
    for passes_left in (2, 1, 0):
        pass_both(state)
        assert (state.last_round.outcome, state.passes_left) == ("passed", passes_left)
        start_round(state)
    pass_both(state)
    assert state.ending == "no match"


def test_the_clock_waits_for_both_and_replaces_whoever_never_gets_ready():
    state = new_state()
    flow.deal(state, 1, DEAL, 0)
    flow.be_ready(state, 0, 1)
    flow.start(state, 1, 1)
    assert state.phase == "loading"
    flow.tick(state, state.deadline_at)
    assert [seat.is_human for seat in state.seats] == [True, False]
    assert flow.can_start(state)


def test_readiness_for_a_clip_that_was_taken_back_does_not_count():
    state = new_state()
    flow.deal(state, 1, DEAL, 0)
    flow.take_back(state, 1, 0)
    flow.deal(state, 2, DEAL, 0)
    for seat in (0, 1):
        flow.be_ready(state, seat, 1)
    assert (state.round.number, flow.can_start(state)) == (1, False)


@pytest.mark.parametrize(("has_stand_ins", "phase"), [(True, "dealing"), (False, "waiting")])
def test_someone_alone_gets_a_stand_in_where_the_lobby_has_them(has_stand_ins, phase):
    state = flow.new_game(Terms(has_stand_ins=has_stand_ins), Seat(1), 0)
    flow.tick(state, 5)
    assert state.phase == phase


def test_a_lost_partner_is_replaced_after_a_grace_and_their_words_still_match():
    state = start_round(new_state(grace_s=10))
    guess(state, 1, "rock")
    flow.drop(state, 1, "two", 2)
    assert flow.due_at(state) == 12
    flow.tick(state, 12)
    flow.give_script(state, 1, Partner.BOT, [Word(Category.GENRE, "pop", "pop", 20)])
    assert [guess(state, 0, word, now=13) for word in ("rock", "pop")] == ["matched", "kept"]
    flow.tick(state, 20)
    assert (state.score, guess(state, 1, "jazz", now=21)) == (2000, "late")
    assert seen_by(state, 0, 21)["round"]["partner"]["kind"] == "bot"
    assert seen_by(state, 1, 21)["phase"] == "over"


@pytest.mark.parametrize(("answers", "humans"), [(True, 2), (False, 1)])
def test_a_slow_deal_uses_up_nobodys_grace(answers, humans):
    state = new_state(grace_s=10)
    flow.attend(state, 0, "one", 1)
    flow.deal(state, 1, DEAL, 20)
    flow.tick(state, 20)
    assert (len(state.humans), flow.due_at(state)) == (2, 30)
    if answers:
        flow.confirm(state, 1, "two")
    flow.tick(state, 30)
    assert len(state.humans) == humans


def test_an_old_socket_that_closes_after_a_reload_is_ignored():
    state = start_round(new_state())
    flow.attend(state, 0, "new", 2)
    flow.confirm(state, 1, "two")
    flow.drop(state, 0, "one", 3)
    assert flow.due_at(state) == 30


def test_without_stand_ins_leaving_ends_the_game_and_keeps_the_round():
    state = start_round(new_state(has_stand_ins=False))
    guess(state, 0, "rock")
    guess(state, 1, "rock")
    flow.leave(state, 1, 5)
    assert (state.ending, state.last_round.points) == ("partner left", 1000)


@pytest.mark.parametrize(("said", "partner"), [(["rock"], "human"), ([], "bot")])
def test_the_words_of_someone_who_left_are_not_revealed_as_the_bots(said, partner):
    state = start_round(new_state())
    for text in said:
        guess(state, 1, text)
    flow.leave(state, 1, 5)
    flow.give_script(state, state.deals, Partner.BOT, [Word(Category.GENRE, "pop", "pop", 9)])
    flow.tick(state, 30)
    assert seen_by(state, 0, 30)["reveal"]["partner"] == partner


def test_a_snapshot_names_neither_track_nor_partners_words_until_the_round_is_over():
    state = start_round(new_state())
    guess(state, 1, "theirs")
    assert decode(encode(state)) == state
    during = msgspec.json.encode(seen_by(state, 0, 1)).decode()
    secrets = ["Secret Song", "Hidden Musician", "theirs"]
    assert not any(secret in during for secret in [*secrets, "701", "702", "12.5"])
    assert '"counts":{"genre":1}' in during
    flow.tick(state, 30)
    assert all(secret in str(seen_by(state, 0, 30)["reveal"]) for secret in secrets)


def test_the_bot_says_what_is_on_record_within_the_round():
    knowledge = bot.Knowledge(
        "Cello Suite in G major, BWV 1007",
        ["Johann Sebastian Bach"],
        ["Classical", "Classical"],
        ["Calm"],
        [(Category.GENRE, "baroque")],
    )
    said = bot.guesses(knowledge, 30, Random(0))
    assert [text for _, text, _ in said[:5]] == [
        "classical",
        "cello",
        "Bach",
        "Cello Suite",
        "calm",
    ]
    assert said[5][1] == "baroque"
    assert len({word[:2] for word in said}) == len(said)
    assert all(0 < at_s < 30 for *_, at_s in said)
