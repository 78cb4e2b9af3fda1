import re
import time
from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.evaluation import lifecycle
from apps.evaluation.models import Step
from apps.game import matchmaking, players, store
from apps.game.engine import flow
from apps.game.engine.state import Deal, Ending, Phase
from apps.game.jobs import count_words
from apps.game.models import Game, Guess, Player
from tests.evaluation.people import Person, exported, open_study, refusal, table
from tests.factories import make_track, run_jobs
from tests.game.factories import guess, start_round, words_of

GRADES = {
    f"{ordinal}_{question}": grade
    for ordinal, grade in [("first", 1), ("second", 4)]
    for question in ("motivation", "usability", "fun")
}


@pytest.fixture
def study(db):
    make_track()
    return open_study("blacklist", play_minutes=1, is_supervised=True)


def seat(person):
    slug = person.page.context["lobby"].slug
    return matchmaking.join(*players.admit(person.client.session, slug), "", time.time(), Random(0))


def game_url(person):
    return re.search('data-url="(.*?)"', person.page.text)[1]


def play(people, words, rounds=2, ends=True):
    """Both type the same words in rounds of 30 seconds, by the game's own rules."""
    _, game = map(seat, people)
    deal = Deal(0, Track.objects.get().pk, 0, "Air", "", {})

    def one_round(state):
        start_round(state, deal=deal)
        for word in words:
            guess(state, 0, word)
            guess(state, 1, word)
        flow.tick(state, 30 * ends)

    for _ in range(rounds):
        game, _ = store.apply(game, one_round)
    if ends:
        store.apply(game, lambda state: flow.end(state, Ending.LEFT, 30))


def test_orders_are_balanced_and_given_in_twos_so_that_people_meet(study):
    firsts = [Person(study).step.dealt["variant"] for _ in range(8)]
    assert firsts[::2] == firsts[1::2]
    assert Counter(firsts) == {"full": 4, "control": 4}


def test_a_lobby_admits_only_those_whose_turn_it_is_and_has_no_stand_ins(study, client):
    ada = Person(study)
    lobby, other = sorted(study.lobbies.all(), key=lambda lobby: lobby != ada.page.context["lobby"])
    client.post("/play/enrol/")
    assert players.admit(ada.client.session, lobby.slug)
    assert not players.admit(ada.client.session, other.slug)
    assert not players.admit(client.session, lobby.slug)
    assert client.get(f"/play/in/{lobby.slug}/").status_code == 404
    assert not seat(ada).state.terms.has_stand_ins
    assert "control" not in ada.page.text.replace("controls", "")

    lifecycle.set_open(study, is_open=False)
    assert ada.client.post(game_url(ada)).status_code == 409
    assert not study.lobbies.filter(is_open=True).exists()


def test_both_games_and_the_questionnaire_are_reported_by_variant(study):
    team = Person(study), Person(study)
    first = team[0].step.dealt["variant"]
    for _ in range(2):
        words = ["pop", "reel", "jig"] if team[0].step.dealt["variant"] == "full" else ["rock"]
        play(team, words, rounds=1)
        assert team[0].client.get(game_url(team[0])).json()["is_done"] is False
        assert "1 more minute" in team[0].answer()
        play(team, words, rounds=1)
        for person in team:
            person.answer()
    for person in team:
        assert "every question" in person.answer(**GRADES)
        assert "Thank you" in person.answer(**GRADES, preferred="first", influenced="yes")
    run_jobs(count_words)
    assert set(words_of(Track.objects.get())) == {"pop", "reel", "jig"}

    Track.objects.all().delete()
    words = table(study, "Words")
    assert words["Words per player-minute"] == ["6.000", "2.000"]
    assert words["Word variety"] == ["0.800", "0.000"]
    assert table(study, "Words: which differences hold?")["Word variety"][:3] == [
        1,
        "0.800",
        "Too little data",
    ]
    grades = {(row["variant"] == first, row["grade"]) for row in exported(study, "answers")}
    assert grades == {(True, "1"), (False, "4")}
    assert {row["preferred"] for row in exported(study, "opinions")} == {first}
    assert {row["circle"] for row in exported(study, "games")} == {"1"}
    assert len(exported(study, "words")) == 16


def test_a_page_left_open_on_the_first_game_neither_shows_nor_joins_the_second(study):
    ada, bob = Person(study), Person(study)
    left_open = game_url(ada)
    play([ada, bob], ["rock"])
    ada.answer()
    for ask in (ada.client.get, ada.client.post):
        assert "is over" in ask(left_open).json()["reason"]
        assert ask(game_url(ada)).json()["is_done"] is False


def test_preferences_count_partners_as_one_circle(study):
    def preference(circles):
        for number, participant in enumerate(study.participants.all()):
            team = [person.player_id for person in study.participants.all()][
                number % circles :: circles
            ]
            played = {"team": team, "words": [], "played_s": 60}
            participant.steps.filter(number=1).update(status="answered", answer=played)
        return table(study, "Preferences")["Preferred the full game"]

    grades = dict.fromkeys(
        ["full", "control"], dict.fromkeys(["motivation", "usability", "fun"], 1)
    )
    for number in range(12):
        preferred = ["full", "control"][number % 2]
        opinion = {"grades": grades, "preferred": preferred, "influenced": False}
        Person(study).participant.steps.create(
            number=2, task="questionnaire", status="answered", answer=opinion
        )
    assert preference(circles=12) == [6, 12, "50% (25% to 75%)"]
    assert preference(circles=4) == [6, 12, "50% (7% to 93%)"]
    assert preference(circles=2) == [6, 12, "50%"]


def test_someone_whose_partner_never_comes_can_go_on_after_a_wait(study):
    ada = Person(study)
    for number in (1, 2):
        ada.answer(skip="")
        assert ada.step.number == number
        Step.objects.update(dealt_at=timezone.now() - timedelta(minutes=10))
        ada.answer(skip="")
    assert ada.has_finished


def test_erasing_someone_in_mid_round_removes_their_words_everywhere(study):
    people = [Person(study) for _ in range(4)]
    ada, bob = [person for person in people if person.step.dealt["variant"] == "full"]
    play([ada, bob], ["pop"])
    run_jobs(count_words)
    assert words_of(Track.objects.get()) == {"pop": 1}
    play([ada, bob], ["jig"], rounds=1, ends=False)
    ids = players.admit(ada.client.session, ada.page.context["lobby"].slug)

    ada.withdraw()
    assert words_of(Track.objects.get()) == {}
    assert Player.objects.count() == 3
    assert sorted(Guess.objects.values_list("text", flat=True)) == ["jig", "pop", "pop"]
    for game in Game.objects.all():
        state = store.Copy.of(game).state
        assert (state.phase, {word.seat for word in state.last_round.words}) == (Phase.OVER, {1})
    with pytest.raises(ExpectedError, match="erased"):
        matchmaking.join(*ids, "", time.time(), Random(0))


def test_without_music_it_cannot_open(db):
    assert "clear their rights" in refusal("blacklist")
