"""The stored arrays, and refreshes that take up only what changed."""

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.catalog.models import Credit, Genre, Musician, Place, Track
from apps.core.models import ArrayFile
from apps.jobs.models import Job
from apps.knowledge.models import AddedFact
from apps.recommendations import jobs, library, listings, rankings, refresh
from apps.recommendations.models import Listing, Method, Ranking, Rule, StaleMark
from apps.recommendations.results import recommend
from apps.recommendations.track_places import places_for
from apps.recommendations.tracks import Tracks
from apps.tagging.models import Prediction, Tag
from benchmarks import catalogue, lumps
from tests.factories import make_place, make_track

pytestmark = pytest.mark.django_db

PLACES = 60


@pytest.fixture(autouse=True)
def any_catalogue_is_large(monkeypatch):
    monkeypatch.setattr(library, "FEW", 0)


def rank(*options):
    """Return how many places were ranked."""
    call_command("rank", *options, verbosity=0)
    runs = Job.objects.filter(kind=jobs.rank.name).exclude(started_at=None)
    return runs.latest("started_at").counts.get("ranked", 0)


def titles(place, **options):
    return [result.track.title for result in recommend(place, **options).results]


def stored():
    fields = "place", "entries", "missing", "withheld", "fit", "wanted"
    lists = Listing.objects.values_list("place", "latest_ids", "approved", "needs_review")
    waiting = Ranking.objects.filter(place__listing__needs_review=True)
    rows = Ranking.objects.values_list(*fields), lists, waiting.values_list("place", "approved_fit")
    return [row for table in rows for row in sorted(table)]


class Curator:
    """Makes small changes at random, most of them to tracks that are on some list."""

    def __init__(self, random):
        self.random = random

    def pick(self, items):
        items = list(items.order_by("pk"))
        return items[self.random.integers(len(items))]

    def track(self):
        is_listed = self.random.random() < 0.6
        return self.pick(Track.objects.exclude(listings=None) if is_listed else Track.objects)

    def add(self, musician=None, title="New"):
        track = make_track(f"{title} {self.random.integers(10**9)}")
        musician = musician or self.pick(Musician.objects)
        Credit.objects.create(track=track, musician=musician, role="composer")
        self.retag(track)

    def retag(self, track=None):
        track = track or self.track()
        Prediction.objects.filter(track=track).delete()
        tag_ids = [tag.pk for tag in Tag.objects.all()]
        next(catalogue.predictions(self.random, [track.pk], tag_ids)).save()

    def add_by_a_namesake(self):
        name = self.pick(Place.objects).name
        self.add(Musician.objects.create(name=name, imported_as=f"{self.random.random()}"))

    def add_by_someone_mentioned(self):
        self.add(self.pick(Musician.objects.filter(name__endswith="Strauss")))

    def add_named_for_a_place(self):
        place = self.pick(Place.objects)
        self.add(title=self.random.choice([place.name, f"Night in {place.city}"]))

    def recredit(self):
        track = self.track()
        track.credits.all().delete()
        Credit.objects.create(track=track, musician=self.pick(Musician.objects), role="composer")

    def give_a_genre(self):
        Track.objects.filter(pk=self.track().pk).update(genre=Genre.objects.get(name="Jazz"))

    def find_speech(self):
        Track.objects.filter(pk=self.track().pk).update(sound="speech")

    def delete(self):
        self.pick(Track.objects.filter(rules=None, feedback=None).exclude(listings=None)).delete()

    def ban(self):
        Rule.objects.get_or_create(kind="ban", track=self.track(), place=None)

    def lift_a_ban(self):
        Rule.objects.filter(kind="ban").exclude(track=None).latest("pk").delete()

    def change(self):
        acts = [
            *(self.add, self.add, self.retag, self.add_by_a_namesake, self.add_named_for_a_place),
            *(self.recredit, self.give_a_genre, self.find_speech, self.delete),
            *(self.ban, self.lift_a_ban, self.add_by_someone_mentioned),
        ]
        for _ in range(self.random.integers(1, 3)):
            acts[self.random.integers(len(acts))]()


@pytest.mark.once
@pytest.mark.parametrize("seed", [0])
def test_ranking_only_what_changes_touch_equals_ranking_everything(
    seed, tmp_path, admin_user, monkeypatch
):
    # As in a large library, a track seldom moves the statistics, and few are a list's equals.
    monkeypatch.setattr("apps.recommendations.scoring.mood.LOG_ODDS_STEP", 1)
    monkeypatch.setattr("apps.recommendations.scoring.mood.AGREEMENT_STEP", 1 / 4)
    monkeypatch.setattr("apps.recommendations.scoring.curated.MAX_EQUALS", 15)
    curator = Curator(np.random.default_rng(seed))
    lumps.fill(tmp_path, PLACES, 400, curator.random)
    places = list(Place.objects.order_by("pk"))
    for place, setting in zip(places[1::3], [0, 0.8, 1], strict=False):
        Place.objects.filter(pk=place.pk).update(balance=setting)
    Place.objects.filter(pk=places[2].pk).update(sensitivity="worship")
    Rule.objects.create(kind="pin", place=places[8], musician=curator.pick(Musician.objects))
    AddedFact.objects.create(place=places[11], musician=curator.pick(Musician.objects))
    for name in "Johann Strauss", "Josef Strauss", "Richard Strauss":
        track = make_track(f"Waltz by {name}", tags="Calm")
        Credit.objects.create(
            track=track, musician=Musician.objects.create(name=name), role="composer"
        )
    for place, name in zip(places[20:], ["Strauss Museum", "J. Strauss House"], strict=False):
        Place.objects.filter(pk=place.pk).update(name=name)
    Place.objects.filter(pk=places[3].pk).update(city="", latitude=None, longitude=None)
    rank("--all")
    for place in places[13::9]:
        listings.approve(Place.objects.get(pk=place.pk), admin_user)

    counts = []
    for _ in range(5):
        for _ in range(3):
            curator.change()
            counts.append(rank())
        piecemeal = stored()
        rank("--all")
        assert [pair for pair in zip(piecemeal, stored(), strict=True) if pair[0] != pair[1]] == []
    assert np.median(counts) < PLACES / 3


def test_more_places_cost_no_more_queries_and_their_lists_ignore_the_batches(tmp_path, monkeypatch):
    lumps.fill(tmp_path, 20, 100, np.random.default_rng(0))
    rank("--all")
    before, queries = stored(), []
    for count in 5, 20:
        places = list(Place.objects.only(*rankings.RANKED_BY)[:count])
        with CaptureQueriesContext(connection) as captured:
            rankings.compute_rankings(places)
        queries.append(len(captured))
    assert queries[1] <= queries[0]

    monkeypatch.setattr(jobs, "BATCH", 7)
    monkeypatch.setattr(rankings, "TOGETHER", 3)
    assert rank("--all") == 20
    assert stored() == before


@pytest.fixture
def chapel_and_forge():
    for number in range(12):
        make_track(f"Lullaby {number}", tags="Calm")
        make_track(f"Riff {number}", tags="Heavy")
    places = make_place("Chapel", "Calm"), make_place("Forge", "Heavy")
    rank("--all")
    return places


def test_a_ban_and_its_end_hold_at_once_and_rank_only_the_lists_with_the_track(chapel_and_forge):
    chapel, _ = chapel_and_forge
    before = titles(chapel)
    ban = Rule.objects.create(kind="ban", track=Track.objects.get(title=before[0]))
    assert titles(chapel)[:9] == before[1:]
    assert rank() == 1
    assert Ranking.objects.get(place=chapel).withheld == [ban.track_id]

    ban.delete()
    assert titles(chapel) == before
    assert rank() == 1


def test_a_refresh_that_is_cut_short_after_storing_the_arrays_is_done_again_whole(
    chapel_and_forge, monkeypatch
):
    Track.objects.get(title=titles(chapel_and_forge[0])[0]).delete()
    with monkeypatch.context() as patch:
        patch.setattr(refresh, "changed_tracks", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            rank()
    assert rank() == 2
    assert not StaleMark.objects.exists()


def test_no_request_reads_the_catalogue_that_a_refresh_stored(chapel_and_forge, monkeypatch):
    chapel, _ = chapel_and_forge
    assert ArrayFile.objects.filter(name__startswith="ranked").count() == 2
    for kind in Tracks, library.PlaceColumns:
        monkeypatch.delattr(kind, "read")
    assert len(titles(chapel, limit=20)) == 12
    assert recommend(chapel, Method.TAG).results
    assert places_for(Track.objects.get(title="Lullaby 0")).results[0].place == chapel
    assert not library.current_library().tracks.moods.values.flags.writeable
