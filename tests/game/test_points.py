from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from apps.game.categories import Category
from apps.game.engine import flow
from apps.game.engine.points import CONTROL_WORTH, MAX_WORDS_PER_ROUND, worth
from apps.game.engine.state import encode
from apps.game.readings import Glossary
from tests.game.factories import guess, new_state, start_round

guesses = st.tuples(
    st.integers(0, 1), st.sampled_from(["rock", "Rocks", "pop", "jazz"]), st.sampled_from(Category)
)


def test_the_least_data_is_worth_most():
    counts = dict(zip(Category, [7, 3, 0, 0, 1], strict=True))
    assert [*worth(counts, is_control=False).values()] == [250, 500, 1000, 1000, 500]
    assert set(worth({}, is_control=False).values()) == {1000}
    assert worth(counts, is_control=True) == worth({}, is_control=True)


@given(st.dictionaries(st.sampled_from(Category), st.integers(0, 9)))
def test_more_data_is_never_worth_more(counts):
    value = worth(counts, is_control=False)
    points = [value[category] for category in sorted(Category, key=lambda c: counts.get(c, 0))]
    assert points == sorted(points, reverse=True)
    assert points[0] == 1000


def test_a_match_needs_the_other_player_and_the_same_category():
    state = start_round(new_state())
    assert guess(state, 0, "rock") == "kept"
    assert guess(state, 0, "Rock") == "repeated"
    assert guess(state, 1, "rock", "title") == "kept"
    assert (guess(state, 1, "ROCK"), state.score) == ("matched", 1000)


@given(st.lists(guesses, max_size=40), st.randoms())
def test_the_score_is_the_shared_words_in_any_order_however_often_sent(sent, random):
    state = start_round(new_state())
    for seat, text, category in random.sample(sent * 2, len(sent) * 2):
        guess(state, seat, text, category)
    said = {(seat, text.lower().removesuffix("s"), category) for seat, text, category in sent}
    shared = [word for word, seats in Counter(word[1:] for word in said).items() if seats == 2]
    assert state.score == state.round.points == 1000 * len(shared)


def play_rock_five_times(state):
    for _ in range(5):
        start_round(state)
        assert [guess(state, seat, "rockabilly") for seat in (0, 1)] == ["kept", "matched"]
        flow.tick(state, 30)
    return start_round(state)


def test_a_word_that_scored_five_times_is_forbidden_in_any_spelling_or_category():
    state = play_rock_five_times(new_state())
    assert guess(state, 0, "rockabilly", "title") == "forbidden"
    assert guess(state, 1, "Rockabily") == "forbidden"
    assert guess(state, 1, "billy", glossary=Glossary({"billy": "rockabilly"})) == "forbidden"


def test_the_control_game_has_no_blacklist():
    state = play_rock_five_times(new_state(is_control=True))
    assert [guess(state, seat, "rockabilly") for seat in (0, 1)] == ["kept", "matched"]
    assert state.score == 6 * CONTROL_WORTH[Category.GENRE]


def test_refused_guesses_change_nothing():
    state = start_round(new_state())
    for number in range(MAX_WORDS_PER_ROUND):
        guess(state, 0, f"word {number}")
    before = encode(state)
    assert guess(state, 0, "one more") == "too many"
    assert guess(state, 1, "word 1", now=30) == "late"
    assert guess(state, 1, "rude", glossary=Glossary(blocked_words={"rude"})) == "blocked"
    assert encode(state) == before
