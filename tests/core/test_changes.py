"""Every way of writing leaves its mark, in its own transaction, and no more than it must."""

import pytest
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Upper

from apps.catalog.models import Credit, Genre, Musician, Place, Track
from apps.catalog.search import search_places
from apps.catalog.signals import places_changed
from apps.core.bulk import save_all
from apps.core.changes import gathered
from apps.jobs.models import Job
from apps.recommendations.jobs import rank, rank_edits
from apps.recommendations.models import Rule, StaleMark
from apps.tagging.models import Decision, Tag
from tests.factories import as_if_settled, make_place, make_track, run_jobs

pytestmark = pytest.mark.django_db

EVERYTHING = (None, None)


def marks():
    found = set(StaleMark.objects.values_list("place_id", "track_id"))
    StaleMark.objects.all().delete()
    return found


def test_each_write_to_a_place_marks_it():
    place = Place.objects.create(name="Mill")
    its = {(place.pk, None)}
    assert (marks(), search_places("mill")) == (its, [place.pk])
    place.name = "Forge"
    for write in [
        place.save,
        lambda: Place.objects.update(city="Graz"),
        lambda: Place.objects.update(name=Upper(F("name"))),
        lambda: Place.objects.bulk_update([place], ["name"]),
        lambda: place.decisions.create(accepted=[Tag.objects.first().pk]),
        lambda: place.decisions.all().delete(),
    ]:
        write()
        assert marks() == its
    assert search_places("forge") == [place.pk]
    assert Job.objects.filter(kind=rank_edits.name).count() == 1


def test_what_shifts_the_tags_weights_marks_everything():
    calm, sad = Tag.objects.filter(name__in=["Calm", "Sad"])
    for write in [
        lambda: Place.objects.bulk_create([Place(name="One")]),
        lambda: save_all(Place, [Place(name="Two")]),
        lambda: Place.objects.first().delete(),
        lambda: Place.objects.all().delete(),
        lambda: calm.opposites.add(sad),
        lambda: Tag.objects.filter(pk=sad.pk).update(is_retired=True),
    ]:
        write()
        assert marks() == {EVERYTHING}


def test_a_mark_says_which_tracks_changed():
    air, gigue = make_track("Air", "Bach"), make_track("Gigue")
    bach, both = Musician.objects.get(), {(None, air.pk), (None, gigue.pk)}
    Track.objects.filter(pk=air.pk).update(genre=Genre.objects.first())
    assert marks() == {(None, air.pk)}
    Credit.objects.update(track=gigue)
    assert marks() == both
    air.musicians.add(bach)
    gigue.musicians.remove(bach)
    assert marks() == both
    with gathered():
        gigue.musicians.add(Musician.objects.create(name="Handel"))
    assert marks() == {(None, gigue.pk)}
    Track.objects.all().delete()
    assert marks() == both


def test_a_write_that_changes_nothing_that_matters_leaves_nothing():
    place, track = make_place(tags="Calm"), make_track()
    place.mark_edited(["name"])
    for item in (place, track, Decision.objects.get()):
        item.save()
    Place.objects.update(name=place.name, imported_as="old church")
    Track.objects.filter(title="Another").delete()
    assert (marks(), list(Job.objects.all())) == (set(), [])


def test_a_rule_marks_the_places_that_it_leaves_and_those_that_it_comes_to():
    graz, linz, track = make_place(city="Graz"), make_place(city="Linz"), make_track()
    with as_if_settled():
        Rule.objects.create(kind="pin", city="Graz", track=track)
    Rule.objects.update(city="Linz")
    assert marks() == {(graz.pk, None), (linz.pk, None)}
    track.delete()
    assert (linz.pk, None) in marks()


def test_a_write_and_its_marks_stand_or_fall_together():
    def fail(**details):
        raise ConnectionError

    with transaction.atomic():
        Place.objects.create(name="Mill")
        assert StaleMark.objects.exists()
        transaction.set_rollback(True)
    places_changed.connect(fail)
    try:
        with pytest.raises(ConnectionError):
            Place.objects.create(name="Mill")
    finally:
        places_changed.disconnect(fail)
    assert (Place.objects.count(), marks(), Job.objects.count()) == (0, set(), 0)


def test_many_saves_can_be_reported_as_one():
    with gathered():
        for number in range(3):
            Place.objects.create(name=f"Mill {number}")
        assert marks() == set()
    assert len(marks()) == 3


def test_the_check_before_a_ranking_does_not_ask_for_another():
    make_track(tags="Calm")
    Place.objects.create(name="War Memorial")
    run_jobs(rank, rank_edits)
    assert Place.objects.get().is_checked
    runs = Job.objects.filter(kind__in=[rank.name, rank_edits.name])
    assert [job.counts["ranked"] for job in runs] == [1]
