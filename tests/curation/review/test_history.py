from datetime import date

import pytest

from apps.catalog.models import Genre, Musician, Place, Track
from apps.curation.admin import history
from apps.curation.admin import tracks as track_admin
from apps.curation.jobs.history import revert_edits
from apps.curation.jobs.track_edits import set_rights
from apps.curation.models import Edit
from apps.imports.places.importer import import_places
from apps.imports.tracks.importer import update_tracks
from apps.jobs.progress import Progress
from apps.recommendations.models import StaleMark
from apps.tagging.models import Tag
from apps.tagging.words import tag_names
from tests.curation.review.pages import act, admin_url, edit, revert, words
from tests.factories import make_place, make_track, run_jobs, tag_ids

pytestmark = pytest.mark.django_db


def test_the_first_edit_after_an_import_is_reverted_and_rankings_follow(curator):
    import_places("p.csv", b"name,city,tags\nDom,Bonn,Calm", Progress())
    place = Place.objects.get()
    edit(curator, place, city="<i>Cologne", tags=tag_ids("Dark"))
    page = curator.get(admin_url(place, "history", place.pk), follow=True).text
    assert "<del>Bonn</del> → <ins>&lt;i&gt;Cologne</ins>" in page
    assert Edit.objects.get(kind="place").author.username == "curator"

    StaleMark.objects.all().delete()
    assert "Reverted 1 edit." in revert(curator).text
    place.refresh_from_db()
    assert (place.city, words(place), place.edited) == ("Bonn", "Calm", [])
    assert StaleMark.objects.filter(place_id=place.pk).exists()

    revert(curator)  # A revert is an edit too.
    place.refresh_from_db()
    assert (place.city, words(place), place.edited) == ("<i>Cologne", "Dark", ["city", "tags"])


def test_a_tracks_credits_genre_and_rights_come_back(curator):
    track = make_track(composer="Bach", genre="Jazz", licence="CC0", rights="by licence")
    other = Musician.objects.create(name="Handel")
    changes = {"licence": "Ours", "genre": "", "rights_until": "2030-01-01"}
    edit(curator, track, **changes, **{"credits-0-musician": other.pk})
    assert ["Credits", "Bach (composer)", "Handel (composer)"] in Edit.objects.get().lines
    StaleMark.objects.all().delete()
    revert(curator)
    track = Track.objects.cleared().get()
    assert (track.musician_names, track.genre.name, track.rights_until) == (["Bach"], "Jazz", None)
    assert StaleMark.objects.filter(place_id=None).exists()


def test_a_tags_name_opposites_and_translations_come_back(curator):
    tag = Tag.objects.get(name="Calm")
    german = {"translations-0-language": "DE", "translations-0-name": "Still"}
    edit(curator, tag, name="Quiet", opposites=tag_ids("Dark"), **german)
    assert tag_names("de")[tag.pk] == "Still"
    revert(curator)
    assert tag_names("de")[tag.pk] == "Ruhig"
    assert [opposite.name for opposite in tag.opposites.all()] == ["Agitated"]


def test_a_revert_leaves_later_edits_alone(curator):
    musician = Musician.objects.create(name="Bach")
    edit(curator, musician, name="JS Bach")
    renaming = Edit.objects.get()
    edit(curator, musician, description="Cantor")
    edit(curator, musician, name="J. S. Bach")
    assert "Revert the later edit first" in revert(curator, renaming).text
    revert(curator)
    revert(curator, renaming)
    assert "reverted before" in revert(curator, renaming).text
    musician.refresh_from_db()
    assert (musician.name, musician.description) == ("Bach", "Cantor")
    assert musician.edited == ["description"]


@pytest.mark.parametrize("model", [Genre, Musician])
def test_a_revert_that_needs_something_deleted_changes_nothing(curator, model):
    track = make_track(composer="Bach", genre="Jazz")
    edit(curator, track, title="Aria", genre="", **{"credits-0-DELETE": "on"})
    model.objects.all().delete()
    assert "was not reverted" in revert(curator).text
    assert (Track.objects.get().title, Edit.objects.get().is_reverted) == ("Aria", False)


def test_additions_and_deletions_have_an_author_and_history_outlives_both(curator):
    curator.post("/admin/catalog/musician/add/", {"name": "Bach"})
    musician = Musician.objects.get()
    edit(curator, musician)  # Saving it unchanged is no edit.
    edit(curator, musician, name="JS Bach")
    act(curator, "delete_selected", [musician], post="yes")
    assert "merged or deleted" in revert(curator, Edit.objects.get(reason="form")).text
    Edit.objects.first().author.delete()
    assert list(Edit.objects.values_list("reason", "author_name")) == [
        (reason, "curator") for reason in ("deletion", "form", "addition")
    ]


def test_a_reviewer_cannot_revert_an_edit_of_the_catalogue(curator, client_of):
    edit(curator, make_place(), name="Dom")
    reviewer = client_of("reviewer")
    assert revert(reviewer).status_code == 403
    assert "may not change places" in act(reviewer, "revert_selected", [Edit.objects.get()]).text
    assert Place.objects.get().name == "Dom"


def test_bulk_rights_cover_a_whole_filter_and_outlive_an_import(curator):
    tracks = [make_track(title, rights="by licence") for title in "AB"]
    make_track("C", licence="Ours")
    everything = {"query": "?cleared=no", "select_across": "1"}
    assert "rights of 2 tracks" in act(curator, "set_rights", tracks[:1], **everything).text
    values = {"licence": "CC BY", "rights_until": "2100-01-01", "asked": "yes"}
    act(curator, "set_rights", tracks[:1], **everything, **values)
    update_tracks("t.csv", b"file,licence\nA.mp3,Unknown", Progress())
    assert list(Track.objects.cleared().values_list("licence", "rights_until")) == [
        *[("CC BY", date(2100, 1, 1))] * 2,
        ("Ours", None),
    ]


@pytest.mark.parametrize(
    "values", [{}, {"rights_until": "soon"}, {"rights_until": "2100-01-01", "never_expires": "on"}]
)
def test_unclear_bulk_rights_are_asked_for_again(curator, values):
    assert act(curator, "set_rights", [make_track()], asked="yes", **values).context["form"].errors
    assert not Edit.objects.exists()


def test_a_large_bulk_edit_is_reverted_by_a_job(curator, monkeypatch):
    monkeypatch.setattr(history, "REVERTED_AT_ONCE", 1)
    tracks = [make_track(title, rights_until=date(2100, 1, 1)) for title in "AB"]
    act(curator, "set_rights", tracks, asked="yes", rights="withheld", never_expires="on")
    assert not Track.objects.cleared().exists()
    last = Edit.objects.first()
    act(curator, "revert_selected", [last], f"?batch={last.batch}", select_across="1")
    run_jobs(revert_edits)
    assert Track.objects.cleared().filter(rights_until__year=2100, edited=[]).count() == 2


def test_the_rights_of_many_tracks_are_set_by_jobs_and_the_last_request_stands(
    curator, monkeypatch
):
    monkeypatch.setattr(track_admin, "EDITED_AT_ONCE", 1)
    tracks = [make_track(title) for title in "AB"]
    for rights in ("withheld", "cleared", "withheld"):
        page = act(
            curator, "set_rights", tracks, asked="yes", rights=rights, rights_until="2100-01-01"
        )
        assert "A job is setting the rights of these 2 tracks" in page.text
    run_jobs(set_rights)
    assert Track.objects.filter(rights="withheld", rights_until=date(2100, 1, 1)).count() == 2
    assert Edit.objects.filter(author__username="curator").count() == 6
