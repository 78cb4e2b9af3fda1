from itertools import accumulate, pairwise
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.guides.planning.allocation import Candidate, Stage
from apps.guides.planning.sequence import MAX_LATE_S, SLACK_S, mood_change, sequence


def slots_of(fillings):
    return [slot for pair in fillings for filling in pair for slot in filling.slots]


def made_up_walk(seed):
    """Eight places that each rank 2,000 tracks by their tags, which go together as moods do."""
    random = np.random.default_rng(seed)
    leaning = random.normal(size=(2008, 4)) @ random.normal(size=(4, 24))
    leaning += random.normal(size=leaning.shape)
    moods = [
        frozenset(np.flatnonzero(row > np.quantile(leaning, 0.79)).tolist()) for row in leaning
    ]
    tracks = [Candidate(n, random.uniform(120, 300), mood) for n, mood in enumerate(moods[8:])]
    return tracks, [
        Stage(
            random.uniform(300, 900),
            random.uniform(300, 900),
            sorted(tracks, key=lambda track: mood_change(track.mood, place))[:25],
        )
        for place in moods[:8]
    ]


def top_tracks_in_order(stages):
    played, clock_s = [], 0
    for stage, end_s in zip(stages, accumulate(s.duration_s for s in stages), strict=True):
        for track in stage.candidates:
            if clock_s < end_s and track not in played:
                played.append(track)
                clock_s += track.duration_s
    return played


@pytest.mark.parametrize("seed", range(5))
def test_the_mood_changes_more_gently_than_with_each_places_top_tracks_in_order(seed):
    tracks, stages = made_up_walk(seed)
    slots = slots_of(sequence(stages))

    def changes(played):
        return np.array([mood_change(one.mood, other.mood) for one, other in pairwise(played)])

    ours, plain = changes(tracks[s.track_id] for s in slots), changes(top_tracks_in_order(stages))
    assert ours.mean() < 0.9 * plain.mean()
    assert (ours**2).mean() < 0.8 * (plain**2).mean()  # Jumps count most.
    assert sum(s.play_s for s in slots) == pytest.approx(sum(s.duration_s for s in stages), abs=120)
    assert mean(slot.play_s < tracks[slot.track_id].duration_s for slot in slots) < 0.1


@st.composite
def walks(draw):
    durations = draw(st.lists(st.floats(5, 900), max_size=25))
    tracks = [Candidate(n, s, frozenset({n % 3}), is_pinned=n < 2) for n, s in enumerate(durations)]
    some = st.lists(st.sampled_from(tracks), unique=True) if tracks else st.just([])
    times = st.sampled_from([0, 10, 45, 300, 1000])
    stages = []
    for _ in range(draw(st.integers(1, 5))):
        candidates = draw(some)
        barred = frozenset(track.track_id for track in draw(some) if track not in candidates)
        stages.append(Stage(draw(times), draw(times), candidates, barred))
    return stages


@given(walks())
def test_no_track_repeats_overlaps_or_sounds_where_it_is_barred(stages):
    fillings = sequence(stages)
    slots = slots_of(fillings)

    assert len({slot.track_id for slot in slots}) == len(slots)
    assert all(slot.play_s > 0 for slot in slots)
    assert all(a.start_s + a.play_s <= b.start_s + 1e-6 for a, b in pairwise(slots))
    start_s = 0
    for stage, (way, visit) in zip(stages, fillings, strict=True):
        arrival_s, end_s = start_s + stage.way_s, start_s + stage.duration_s
        for slot in way.slots + visit.slots:
            assert slot.track_id in {track.track_id for track in stage.candidates}
            assert start_s <= slot.start_s < end_s
        for slot in slots:
            if slot.track_id in stage.barred:
                assert slot.start_s + slot.play_s <= start_s + 1e-6 or slot.start_s >= end_s
        for first in visit.slots[:1]:
            assert arrival_s - SLACK_S <= first.start_s <= arrival_s + MAX_LATE_S + 1e-6
        start_s = end_s
    heard_s = sum(min(slot.play_s, start_s - slot.start_s) for slot in slots)
    silence_s = sum(filling.silence_s for pair in fillings for filling in pair)
    assert start_s - 2 * SLACK_S * len(stages) <= heard_s + silence_s <= start_s + 1e-6


def test_a_long_first_way_leaves_the_last_stop_its_share():
    tracks = [Candidate(number, 60) for number in range(10)]
    (first, _), (_, last) = sequence([Stage(3000, 60, tracks), Stage(0, 180, tracks)])
    assert (len(last.slots), last.silence_s) == (3, 0)
    assert first.silence_s == 3000 - 6 * 60


def test_a_visit_opens_with_its_pins_in_order_and_no_earlier_stop_takes_them():
    pins = [Candidate(number, 60, is_pinned=True) for number in (7, 3)]
    unpinned = [Candidate(number, 60) for number in (7, 3, 10, 11, 12, 13, 14, 15, 16)]
    _, (_, visit) = sequence([Stage(0, 120, unpinned), Stage(120, 180, pins + unpinned[2:])])
    assert [slot.track_id for slot in visit.slots[:2]] == [7, 3]


def test_a_track_longer_than_its_stage_makes_way_for_the_next_visit():
    stages = [Stage(0, 60, [Candidate(1, 3600)]), Stage(120, 300, [Candidate(2, 3600)])]
    assert slots_of(sequence(stages)) == [(1, 0, 180 + MAX_LATE_S), (2, 180 + MAX_LATE_S, 3600)]


def test_one_musician_does_not_fill_a_stage_while_others_are_left():
    tracks = [Candidate(n, 60, musicians=frozenset({max(n, 7)})) for n in range(20)]
    played = [slot.track_id for slot in slots_of(sequence([Stage(0, 600, tracks)]))]
    assert sum(track_id <= 7 for track_id in played) == 2
