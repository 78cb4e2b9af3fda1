import threading

import pytest

from apps.recommendations import library, reloader
from apps.recommendations.models import Method, Revision
from apps.recommendations.results import recommend
from tests.factories import make_place, make_track
from tests.sites import wait_for


@pytest.mark.django_db
def test_a_method_of_tags_does_not_read_the_graph():
    place = make_place(tags="Calm")
    make_track("Air", "Bach", tags="Calm")
    make_track("Gigue", "Bach", tags="Bouncy")
    assert recommend(place, Method.TAG).results
    assert "relatedness" not in vars(library.current_library().tracks)


@pytest.mark.django_db(transaction=True)
def test_a_web_process_answers_from_a_large_library_while_it_reads_the_next(monkeypatch):
    may_read, may_lag, outages = threading.Event(), threading.Event(), [OSError("away")]

    def read():
        may_read.wait(10)
        if outages:
            raise outages.pop()
        return library._newest_made_ready()

    monkeypatch.setattr(reloader, "LOOK_EVERY_S", 0.01)
    monkeypatch.setattr(library, "TRACKS_READ_AT_ONCE", 0)
    monkeypatch.setattr(library, "may_lag", may_lag)
    monkeypatch.setattr(library, "follower", follower := reloader.Follower(read))

    def count_after_adding(title):
        make_track(title)
        Revision.renew("tracks")
        return len(library.current_library().tracks.ids)

    assert [count_after_adding("A"), count_after_adding("B")] == [1, 2]  # As in a job.
    may_lag.set()
    try:
        assert [count_after_adding("C"), count_after_adding("D")] == [3, 3]
        may_read.set()
        wait_for(lambda: len(library.current_library().tracks.ids) == 4, 10, 0.01)
    finally:
        follower.stop()
