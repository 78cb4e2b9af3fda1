import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.knowledge.graph.musicians import Span
from apps.knowledge.spreading.eras import Eras, Period
from apps.knowledge.spreading.paths import paths_to
from apps.knowledge.spreading.profiles import (
    PLACE,
    Edge,
    MusicianProfile,
    PlaceProfile,
    Statement,
    Stop,
    Term,
    Tie,
)
from apps.knowledge.spreading.scores import Scorer, spread
from apps.knowledge.spreading.strengths import CityTies, graph_ties, network_of
from apps.knowledge.spreading.weights import Weights

SAID = Statement("test")
ERAS = Eras(
    [
        Period("the Middle Ages", 1150, 1500, ("Gothic",), ("medieval music",)),
        Period("the Baroque era", 1600, 1760, ("Baroque",), ("Baroque music",)),
        Period("the Romantic era", 1815, 1900, ("Neo-Gothic",), ()),
    ]
)
PALACE = PlaceProfile(
    "Palace",
    [Stop("city", "City", "town", 50), Stop("land", "Land", "country", 0)],
    [Edge(PLACE, "city", False, SAID), Edge("city", "land", False, SAID)],
    [Term("Baroque", SAID)],
    1727,
)


def musician(ties=(), first=None, genres=(), prominence=0):
    ties = [Tie(how, [(area, area, 0)], False, SAID) for how, area in ties]
    span = first and Span(first, first + 40, "dates")
    return MusicianProfile("M", ties, [Term(g, SAID) for g in genres], span, "test", prominence)


def score(*musicians):
    return Scorer.of(musicians, ERAS, Weights()).score(PALACE)


ties = st.tuples(
    st.sampled_from(["born in", "died in", "lived in"]), st.sampled_from(["city", "land", "x"])
)
musicians = st.builds(
    musician,
    st.lists(ties, max_size=4),
    st.none() | st.integers(1500, 1900),
    st.lists(st.sampled_from(["Baroque music", "Baroque pop"]), max_size=2),
    st.floats(0, 1),
)


def test_scores_worked_by_hand():
    city = 1 / (1 + 0.25 * math.log(2))
    scored = score(
        musician([("born in", "city")]),
        musician([("born in", "city"), ("lived in", "city")], 1700, prominence=0.5),
        musician([("born in", "land")], 1700),
        musician(genres=["Baroque music"]),
    )
    both = math.hypot(city, 0.9 * city) * 3 * 1.5
    assert scored.scores == pytest.approx([city, both, 0.02 * 0.9 * 3, 0.06])


def test_time_alone_and_a_country_alone_are_worth_nothing():
    assert not score(musician(first=1700), musician([("born in", "land")], 1900)).scores.any()


def test_nearer_in_time_beats_merely_the_same_era():
    firsts = [1700, 1735, 1770, 1600, 1900]  # The fourth is Baroque like the palace, the third not.
    scores = score(*(musician([("born in", "city")], first) for first in firsts)).scores
    assert (np.diff(scores) < 0).all()


@given(st.lists(musicians, max_size=8))
def test_each_related_musician_has_one_level_and_a_strength_up_to_one(group):
    scored = score(*group)
    own, city, distant, *_ = graph_ties(scored)
    locals_ = [n for n, m in enumerate(group) if any(t.areas[0][0] == "city" for t in m.ties)]
    assert (own.indices.tolist(), city.indices.tolist()) == ([], locals_)
    others = np.flatnonzero(distant(np.arange(len(group))))
    assert sorted([*city.indices, *others]) == np.flatnonzero(scored.scores).tolist()
    assert all(0 < strength <= 1 for strength in [*city.strengths, *distant(others)])


@given(st.lists(musicians, max_size=8), st.none() | st.integers(1500, 1900))
def test_a_tie_to_the_city_is_as_strong_from_the_musicians_side(group, year):
    scorer = Scorer.of(group, ERAS, Weights())
    scored = scorer.score(PALACE._replace(year=year))
    expected = dict(zip(*graph_ties(scored).city, strict=True))
    ties = CityTies([b"", network_of(scored)], [1700, year])
    for index in range(len(group)):
        assert ties.of(scorer, index) == pytest.approx([0, expected.get(index, 0)], abs=1e-6)


@given(st.lists(musicians, max_size=8), st.randoms())
def test_a_score_depends_on_no_order_and_on_nobody_else(group, random):
    shuffled = [m._replace(ties=random.sample(m.ties, len(m.ties))) for m in group]
    scored, alone = score(*group), [score(m).score_of(0) for m in shuffled]
    assert scored.scores.tolist() == scored.scores_of(np.arange(len(group))).tolist() == alone


@given(musicians, ties)
def test_another_tie_never_lowers_a_score(one, tie):
    more = one._replace(ties=one.ties + musician([tie]).ties)
    before, after = score(one, more).scores
    assert 0 <= before <= after < np.inf


@given(musicians)
def test_exactly_the_related_have_reasons(one):
    scored = score(one)
    assert bool(paths_to(scored, 0)) == (scored.scores[0] > 0)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 3), st.floats(0, 1)), max_size=12))
def test_spreading_finds_the_strongest_route(arcs):
    edges = [(str(start), str(start + length), weight) for start, length, weight in arcs]

    def strongest(node):
        routes = [strongest(start) * weight for start, end, weight in edges if end == node]
        return 1 if node == "0" else max(routes, default=0)

    reached = spread("0", edges)
    assert all(reached.get(node, (0,))[0] == strongest(node) for node in "012345678")


@pytest.mark.parametrize(
    ("style", "found"),
    [
        ("Late Gothic and Baroque", ["Gothic", "Baroque"]),
        ("neogothic", ["Neo-Gothic"]),
        ("Baroque Revival", []),
    ],
)
def test_a_revival_is_not_the_style_that_it_revives(style, found):
    assert [name for name, _ in ERAS.of_style(style)] == found
