"""An app that keeps its own copy of a list, by `updated_since`."""

import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from apps.api import updates
from apps.api.models import Update
from apps.catalog.models import Genre, Musician, Picture, Place, Track
from apps.core import staging
from apps.curation.merges.places import merge_places
from apps.guides.models import Walk
from apps.imports.places.importer import import_places
from apps.jobs.progress import Progress
from apps.tagging.decisions import decide
from apps.tagging.models import Prediction, Tag
from tests.api.clients import listed, refusal
from tests.factories import make_place, make_track, tag_ids
from tests.guides.factories import east, make_introduction, make_walk, place_at

pytestmark = pytest.mark.django_db


class Copy:
    """Does as docs/developers/api.md says."""

    def __init__(self, client, name, language="de", **filters):
        self.client, self.url, self.filters = client, f"/api/v1/{name}/", filters
        self.headers, self.items, self.since = {"Accept-Language": language}, {}, "1970-01-01"
        self.sync()

    def get(self, url, query=None):
        reply = self.client.get(url, query, headers=self.headers)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def sync(self, between_pages=lambda: None):
        """Return the ids that came, and why others went."""
        pages = [self.get(self.url, {"updated_since": self.since, "page_size": 2, **self.filters})]
        while pages[-1]["next"]:
            between_pages()
            pages.append(self.get(pages[-1]["next"]))
        came = {item["id"]: item for page in pages for item in page["results"]}
        went = {one["id"]: one["reason"] for page in pages for one in page["removed"]}
        kept = {} if all(page["is_whole"] for page in pages) else self.items
        self.items = {pk: item for pk, item in (kept | came).items() if pk not in went}
        self.since, self.pages = pages[-1]["synced_at"], pages
        return set(came), went

    def is_current(self):
        return self.items == {x["id"]: x for x in self.get(self.url, self.filters)["results"]}


def load(sheet):
    import_places("places.csv", sheet.encode(), Progress())


def test_no_kind_of_write_is_missed(api, admin_user):
    mill, fort, well = (place_at(east(100 * n), name) for n, name in enumerate("MFW"))
    walk = make_walk(mill, fort, well)
    air = make_track(composer="Bach", genre="Jazz", tags="Calm")
    make_track("Other")
    copies = [Copy(api, name) for name in ("places", "walks", "tracks", "musicians")]
    calm = Tag.objects.get(name="Calm")
    for write in [
        lambda: Place.objects.filter(pk=mill.pk).update(year=1800),
        lambda: Place.objects.bulk_create([Place(name="New")], ignore_conflicts=True),
        lambda: load("name,name_de\nM,Mühle\nImported,"),
        lambda: decide(fort, set(tag_ids("Dark")), set()),
        lambda: Prediction.objects.create(
            place=Place.objects.get(name="New"), predicted=[calm.pk], probabilities={calm.pk: 0.9}
        ),
        lambda: Picture.objects.create(place=well, image="a.png", credit="CC0"),
        lambda: Picture.objects.all().delete(),
        lambda: make_introduction(mill, language="de"),
        lambda: calm.translations.update_or_create(language="de", defaults={"name": "Sacht"}),
        lambda: Musician.objects.update(name="J. S. Bach"),
        lambda: Genre.objects.filter(name="Jazz").update(name="Swing"),
        lambda: air.credits.all().delete(),
        lambda: Musician.objects.all().delete(),
        lambda: Track.objects.filter(pk=air.pk).update(rights="withheld"),
        lambda: Track.objects.filter(pk=air.pk).delete(),
        lambda: Walk.objects.update(translations={"name_de": "Altstadt"}),
        lambda: Place.objects.filter(pk=well.pk).update(longitude=10.01),
        lambda: Place.objects.filter(pk=well.pk).update(is_published=False),
        lambda: Place.objects.filter(pk=well.pk).update(is_published=True),
        lambda: merge_places(mill, [fort], admin_user),
        well.delete,
        lambda: walk.stops.update(visit_s=1),
        walk.delete,
    ]:
        before = [copy.items for copy in copies]
        write()
        for copy in copies:
            copy.sync()
            assert copy.is_current(), (copy.url, write)
        assert [copy.items for copy in copies] != before, write
    assert [copy.sync() for copy in copies] == [(set(), {})] * 4
    assert Update.objects.count() == Update.objects.values("kind", "item_id").distinct().count()


def test_it_tells_only_what_changed_and_why_things_went_but_nothing_of_drafts(api, admin_user):
    same, edited, deleted, merged, hidden, moved = (
        Place.objects.create(name=name, city="Ys") for name in "ABCDEF"
    )
    copy = Copy(api, "places", city="Ys")
    draft, gone_draft = (Place.objects.create(name=n, city="Ys", is_published=False) for n in "XY")
    Place.objects.filter(pk__in=[edited.pk, draft.pk]).update(year=1800)
    Place.objects.filter(pk__in=[hidden.pk, draft.pk]).update(is_published=False)
    Place.objects.filter(pk=moved.pk).update(city="Graz")
    Place.objects.filter(pk__in=[deleted.pk, gone_draft.pk]).delete()
    went = {deleted.pk: "deleted", merged.pk: "merged", hidden.pk: "unpublished"}
    merge_places(edited, [merged], admin_user)

    assert copy.sync() == ({edited.pk}, went | {moved.pk: "filtered"})
    survivors = [one["merged_into"] for page in copy.pages for one in page["removed"]]
    assert survivors == [None, edited.pk, None, None]
    assert copy.items.keys() == {same.pk, edited.pk}


def test_a_large_import_gives_the_whole_list_and_still_no_draft(api, monkeypatch):
    monkeypatch.setattr(staging, "MOST_NAMED", 1)
    make_track()
    load("name,published\nA,yes\nB,yes\nC,no")
    places, tracks = Copy(api, "places"), Copy(api, "tracks")
    load("name,published,tags\nA,yes,Calm\nB,no,Calm\nC,no,Calm")
    ids = dict(Place.objects.values_list("name", "pk"))
    assert places.sync() == ({ids["A"]}, {ids["B"]: "unpublished"})
    assert places.pages[0]["is_whole"]
    assert tracks.sync() == (set(), {})


def test_edits_between_pages_hide_nothing(api):
    copy = Copy(api, "places")
    first, second, *_ = (Place.objects.create(name=name) for name in "ABCDE")

    def edit():
        Place.objects.filter(pk=first.pk).delete()
        Place.objects.filter(pk=second.pk).update(name="Z")

    assert len(copy.sync(edit)[0]) == 5
    assert copy.sync() == ({second.pk}, {first.pk: "deleted"})


def test_a_transaction_that_commits_after_a_sync_is_in_the_next(api):
    place, copy = make_place(), Copy(api, "places")
    has_written, may_commit = threading.Event(), threading.Event()

    def write():
        with transaction.atomic():
            Place.objects.update(name="Late")
            has_written.set()
            may_commit.wait(30)
        connection.close()

    (thread := threading.Thread(target=write)).start()
    has_written.wait(30)
    meanwhile = copy.sync()
    may_commit.set()
    thread.join()
    assert (meanwhile, copy.sync()) == ((set(), {}), ({place.pk}, {}))


def test_a_write_whose_process_died_before_dating_it_is_not_lost(api):
    place, copy = make_place(), Copy(api, "places")
    Update.objects.create(kind="place", item_id=place.pk)
    assert copy.sync()[0] == {place.pk}
    updates.date_updates()
    assert (copy.sync()[0], copy.sync()[0]) == ({place.pk}, set())


def test_rights_that_ran_out_overnight_are_a_change(api, monkeypatch):
    now = timezone.now()
    track = make_track(rights_until=timezone.localdate())
    everything, playable = Copy(api, "tracks"), Copy(api, "tracks", playable="true")
    monkeypatch.setattr(timezone, "now", lambda: now + timedelta(days=1))
    assert everything.sync() == ({track.pk}, {})
    assert everything.items[track.pk]["audio_url"] is None
    assert playable.sync() == (set(), {track.pk: "filtered"})


def test_times_are_read_as_people_send_them(api):
    make_place()
    for since in ["2000-01-01", "2000-01-01T12:00:00+01:00", "2000-01-01T12:00:00%2B01:00"]:
        assert listed(api, f"places/?updated_since={since}") == ["Old Church"]
    assert listed(api, "tracks/?updated_since=9999-12-31T23:59:59Z") == []
    assert api.get("/api/v1/bundles/?updated_since=9999-01-01").json()["is_whole"]
    for since in ["yesterday", "", "2027-13-01"]:
        reply = api.get(f"/api/v1/places/?updated_since={since}")
        assert refusal(reply) == (400, "invalid", "updated_since")


def test_a_place_is_found_by_its_source_id_also_after_a_merge(api, admin_user):
    kept, other = make_place("A", source_id="a/1"), make_place("B", source_id="17")
    make_place("Draft", source_id="d", is_published=False)
    merge_places(kept, [other], admin_user)
    for source_id, found in {"a/1": ["a/1"], "17": ["a/1"], "a": [], "d": []}.items():
        assert listed(api, f"places/?source_id={source_id}", "source_id") == found
    assert refusal(api.get("/api/v1/tracks/?source_id=1")) == (400, "invalid", "source_id")
