import pytest

from apps.core.changes import rows_changed
from apps.game import moderation, word_counts
from apps.game.jobs import count_words
from apps.game.models import Block, Player, TrackWord
from apps.tagging.models import Judgement, Tag
from apps.tagging.profiles import load_profiles, profile_of
from tests.factories import judge, make_track, run_jobs, tag_ids
from tests.game.factories import make_player, record_round, words_of


@pytest.fixture
def track(db):
    return make_track()


@pytest.fixture
def players(db):
    return [make_player() for _ in range(4)]


def counted(track):
    word_counts.recount_some()
    return words_of(track)


def test_a_pair_counts_once_however_often_they_meet(track, players):
    ada, bob, cat, dan = players
    for _ in range(3):
        record_round(track, {ada: "rock, pop", bob: "rock"})
    assert counted(track) == {"rock": 1}
    record_round(track, {cat: "rock", dan: "rock"})
    assert counted(track) == {"rock": 2}


def test_an_unmatched_word_counts_once_another_player_gives_it_in_that_category(track, players):
    ada, bob, cat, _ = players
    record_round(track, {ada: "jazz"})
    record_round(track, {ada: "jazz"})
    record_round(track, {bob: "jazz"}, category="title")
    assert counted(track) == {}
    record_round(track, {cat: "jazz"})
    assert counted(track) == {"jazz": 1}


def test_browsers_that_ever_shared_an_address_on_a_word_are_one_person(track):
    laptop, phone = make_player("home"), make_player("home")
    record_round(track, {laptop: "rock", phone: "rock"})
    phone.address_hash = "mobile network"
    record_round(track, {phone: "rock"})
    assert counted(track) == {}
    laptop.address_hash = phone.address_hash = ""  # As in a supervised lobby.
    record_round(track, {laptop: "pop", phone: "pop"})
    assert counted(track) == {"pop": 1}


def test_control_games_count_for_nothing(track, players):
    record_round(track, dict.fromkeys(players[:2], "calm"), variant="control")
    record_round(track, {players[2]: "calm"})
    assert (counted(track), Judgement.objects.count()) == ({}, 0)


def test_a_typo_is_filed_under_the_spelling_that_more_players_use(track, players):
    ada, bob, cat, _ = players
    record_round(make_track("Other"), {cat: "trumpet"})
    record_round(track, {ada: "trumpett", bob: "trumpet"})
    assert counted(track) == {"trumpet": 1}


def test_a_matched_tag_is_two_votes_for_it_and_none_against_the_others(track, players):
    judge(track, "Sad")
    record_round(track, dict.fromkeys(players[:2], "calm"), category="miscellaneous")
    record_round(track, dict.fromkeys(players[:2], "heavy"), category="title")
    counted(track)
    tags = [Tag.objects.get(name=name) for name in ("Calm", "Sad")]
    evidence = load_profiles("track", [track.pk], tags).evidence
    assert (evidence.chosen.tolist(), evidence.offered.tolist()) == ([[2, 1]], [[3, 1]])
    assert [entry.tag.name for entry in profile_of(track)] == ["Calm"]


def test_a_new_tag_collects_the_votes_already_given(track, players):
    record_round(track, dict.fromkeys(players[:2], "eerie"), category="miscellaneous")
    counted(track)
    Tag.objects.create(name="Eerie")
    run_jobs(count_words)
    assert [judgement.chosen for judgement in track.judgements.all()] == [tag_ids("Eerie")] * 2


def test_a_retraction_takes_back_words_and_votes_and_can_be_undone(track, players):
    record_round(track, dict.fromkeys(players[:2], "calm"))
    counted(track)
    cheat = Player.objects.filter(pk=players[0].pk)
    moderation.set_retracted(cheat, is_retracted=True)
    assert (words_of(track), track.judgements.count()) == ({}, 0)
    moderation.set_retracted(cheat, is_retracted=False)
    assert (words_of(track), track.judgements.count()) == ({"calm": 1}, 2)


def test_merging_and_blocking_reach_the_past_and_announce_only_what_changed(track, players):
    ada, bob, *_ = players
    record_round(track, {ada: "fiddle, so rude", bob: "violin, so rude"})
    record_round(make_track("Other"), {ada: "harp", bob: "harp"})
    assert counted(track) == {"so rude": 1}
    announced = []

    def listen(change, **details):
        announced.append(change.ids("track_id"))

    rows_changed.connect(listen, TrackWord)
    moderation.merge(["fiddle", "violin"], "violin")
    moderation.block(["rude"], Block.Kind.WORD)
    assert words_of(track) == {"violin": 1}
    assert announced == [[track.pk], [track.pk]]


def test_a_recount_that_a_retraction_overtakes_stores_nothing(track, players, monkeypatch):
    record_round(track, dict.fromkeys(players[:2], "rock"))

    def retract_meanwhile(*arguments):
        monkeypatch.undo()
        moderation.set_retracted(Player.objects.all(), is_retracted=True)
        return word_counts.agreed_words(*arguments)

    monkeypatch.setattr(word_counts, "agreed_words", retract_meanwhile)
    assert counted(track) == {}
