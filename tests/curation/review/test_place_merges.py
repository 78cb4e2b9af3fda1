import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import product

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models import ForeignObjectRel, UniqueConstraint
from django.utils import timezone
from playwright.sync_api import expect

from apps.catalog import lookup
from apps.catalog.models import Picture, Place
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.curation.merges.places import SETTLED_HERE, SURVIVORS_ROW_STAYS, merge_places
from apps.curation.models import Edit
from apps.evaluation.models import Study
from apps.guides.models import Walk
from apps.guides.stops import stops_at
from apps.imports import jobs
from apps.knowledge.models import AddedFact, Link
from apps.recommendations.feedback import record
from apps.recommendations.models import Listing, Rule
from tests.api.clients import client_with_key
from tests.api.conftest import served  # noqa: F401
from tests.curation.review.pages import act, words
from tests.curation.review.test_merges import merge
from tests.factories import decide, judge, make_place, make_track, predict, run_jobs
from tests.imports.test_place_identity import load, sheet, stored

pytestmark = pytest.mark.django_db


@pytest.fixture
def twins():
    return make_place("Dom"), make_place("Cathedral")


def approve(place, *tracks):
    entries = [[track.pk, 1, []] for track in tracks]
    listing = Listing.objects.create(place=place, approved=entries, approved_at=timezone.now())
    listing.tracks.set(tracks)


def approved(place):
    return [
        (listing.served_ids, set(listing.tracks.values_list("pk", flat=True)))
        for listing in Listing.objects.filter(place=place).exclude(approved=None)
    ]


def test_every_table_in_which_two_places_rows_can_collide_has_been_thought_of():
    colliding = set()
    for relation in Place._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and not relation.many_to_many:
            field, options = relation.field, relation.field.model._meta
            unique = [c.fields for c in options.constraints if isinstance(c, UniqueConstraint)]
            if field.unique or any(field.name in f for f in [*unique, *options.unique_together]):
                colliding.add(options.label)
    assert colliding == SURVIVORS_ROW_STAYS | SETTLED_HERE, "Say in merging/places.py what stays."


def test_the_survivor_takes_over_all_that_the_other_had(curator):
    dom = make_place("Dom", year=1248)
    other = make_place("Cathedral", year=1880, latitude=50.9, longitude=7, edited=["latitude"])
    air, study = make_track(composer="Bach"), Study.objects.create(title="Study", slug="study")
    Picture.objects.create(place=other, image="a.jpg", scaled_image="a.jpg", credit="Ann")
    judge(dom, "Calm"), judge(other, "Calm"), predict(dom, "Sad"), predict(other, "Dark")
    decide(other, "Ancient")
    Rule.objects.create(kind="pin", place=other, track=air, reason="Ours")
    approve(other, air)
    AddedFact.objects.create(musician=air.musicians.get(), place=other)
    Link.objects.create(place=dom, subject="place")
    Link.objects.create(place=other, subject="place", decision="chosen")
    study.places.set([dom, other])
    for place, listener, suits in [(dom, "a", True), (other, "a", True), (other, "b", False)]:
        record(place, air, suits=suits, caller="app", listener=listener)

    merge(curator, dom, other)
    assert Place.objects.get() == study.places.get() == AddedFact.objects.get().place == dom
    assert (dom.year, dom.latitude, dom.longitude, dom.edited) == (1248, 50.9, 7, ["latitude"])
    assert (dom.pictures.count(), dom.judgements.count(), dom.rules.count()) == (1, 2, 1)
    assert ("Ancient" in words(dom), dom.links.get().decision) == (True, "chosen")
    assert approved(dom) == [([air.pk], {air.pk})]
    assert dom.feedback.values_list("suits", "does_not_suit").get() == (1, 1)
    assert ["Merged into", "", "Dom"] in Edit.objects.get(item_id=other.pk).lines


def test_a_walk_stops_once_where_it_went_from_one_to_the_other(twins, admin_user):
    dom, other = twins
    walk, mill = Walk.objects.create(name="Round"), make_place("Mill")
    for position, (place, visit_s) in enumerate([(other, 900), (dom, 60), (mill, 5), (other, 0)]):
        walk.stops.create(place=place, position=position, visit_s=visit_s)
    merge_places(dom, [other], admin_user)
    assert [(s.place, s.visit_s) for s in walk.stops.all()] == [(dom, 900), (mill, 5), (dom, 0)]


def test_the_safer_decision_holds_and_is_shown_before_and_after(curator, twins):
    (dom, other), air = twins, make_track()
    Place.objects.filter(pk=other.pk).update(is_published=False)
    decide(dom, "Calm Bouncy"), decide(other, "Sad", "Bouncy")
    for place, kind in [(dom, "pin"), (other, "ban"), (dom, "ban")]:
        Rule.objects.create(kind=kind, place=place, track=air, reason="Why not")

    asked = act(curator, "merge_selected", twins).text
    assert (Rule.objects.count(), words(dom)) == (3, "Bouncy Calm")
    done = act(curator, "merge_selected", twins, asked="yes", survivor=dom.pk).text
    for page, line in product(
        [asked, done], ["is a draft", "not tagged Bouncy", "no longer pinned"]
    ):
        assert line in page
    dom.refresh_from_db()
    assert (dom.is_published, words(dom), dom.rules.get().kind) == (False, "Calm Sad", "ban")


def test_two_whole_profiles_with_nothing_in_common_leave_the_survivors(twins, admin_user):
    dom, other = twins
    decide(dom, "Calm", "Sad"), decide(other, "Sad", "Calm")
    merge_places(dom, [other], admin_user)
    assert words(dom) == "Calm"


CARE = [
    {},
    {"sensitivity": "none", "suggested_sensitivity": "remembrance"},
    {"suggested_sensitivity": "remembrance"},
    {"sensitivity": "worship", "music_policy": "instrumental"},
    {"sensitivity": "remembrance", "music_policy": "automatic"},
    {"music_policy": "silence"},
]


def test_a_merge_never_loosens_sensitivity_or_policy(admin_user):
    for ours, theirs in product(CARE, CARE):
        places = [make_place(**ours), make_place(**theirs)]
        merge_places(places[0], places[1:], admin_user)
        survivor = Place.objects.get(pk=places[0].pk)
        for name, order in [("policy", MusicPolicy), ("sensitivity", Sensitivity)]:
            before = (getattr(place, f"{name}_in_force") for place in places)
            assert getattr(survivor, f"{name}_in_force") == max(before, key=order.values.index)


def test_a_list_approved_for_an_ordinary_place_does_not_play_at_a_memorial(admin_user):
    square, memorial = make_place("Square"), make_place("Memorial", sensitivity="remembrance")
    approve(square, make_track("Polka"))
    assert "needs approving again" in merge_places(square, [memorial], admin_user)[0]
    assert approved(square) == []


def test_an_approved_list_keeps_no_voice_where_one_of_them_allowed_none(admin_user):
    ours, theirs = make_place(music_policy="approved_only"), make_place(music_policy="instrumental")
    air = make_track("Air", voice="instrumental")
    approve(ours, make_track("Song"), air)
    merge_places(ours, [theirs], admin_user)
    assert approved(ours) == [([air.pk], {air.pk})]


def test_old_signs_and_ids_lead_to_the_survivor_of_two_merges(client, twins, admin_user):
    (dom, other), last = twins, make_place("Minster")
    merge_places(dom, [other], admin_user)
    merge_places(last, [dom], admin_user)
    for slug in [other.slug, f"earlier-name-{other.pk}", "cathedral", dom.slug]:
        assert client.get(f"/places/{slug}/")["Location"] == last.get_absolute_url()

    app, path = client_with_key("--scopes", "read,write"), f"/api/v1/places/{other.pk}/"
    assert app.get(path).json()["id"] == last.pk
    assert app.get(f"{path}recommendations/").status_code == 200
    assert app.patch(path, {"year": 1248}, content_type="application/json").json()["id"] == last.pk
    assert stops_at([(other.pk, 0)], Place.objects.all())[0].place == last
    assert lookup.places()(str(other.pk)) == lookup.places()("cathedral") == last.pk

    Place.objects.update(is_published=False)
    assert client.get(other.get_absolute_url()).status_code == app.get(path).status_code == 404


@pytest.mark.parametrize("column", ["source_id", "unused"])
def test_later_imports_of_either_row_lead_to_the_survivor(column, admin_user):
    header = f"{column},name,lat,lon,year,tags\n"
    rows = ["1,Dom,48,16,1248,Calm\n", "2,Cathedral,48.001,16,1880,Calm;Sad\n"]
    load(header + "".join(rows))
    call_command("export_places", stdout=(exported := io.StringIO()))
    dom, other = Place.objects.order_by("pk")
    merge_places(dom, [other], admin_user)

    for text in [*rows, rows[1] + rows[0], rows[1].replace("48.001", "48.0011")]:
        assert set(load(header + text)) == {"unchanged"}
    assert load(exported.getvalue()) == {"unchanged": 2}
    assert load(header + rows[1].replace("1880", "1322")) == {"updated": 1}
    assert Place.objects.values_list("name", "latitude", "year").get() == ("Dom", 48, 1322)


def test_a_second_merge_of_the_same_places_changes_nothing(curator, twins):
    merge(curator, *twins)
    page = act(curator, "merge_selected", twins, asked="yes", survivor=twins[1].pk)
    assert "Select from 2" in page.text
    assert Place.objects.get() == twins[0]


def test_a_curator_answers_the_previews_questions_and_then_merges(admin_client, tmp_path, request):
    load(sheet([("Old Mill", 0), ("Harbour", 300)]))
    Place.objects.filter(name="Harbour").update(music_policy="silence")
    (tmp_path / "new.csv").write_text(sheet([("<Gallery>", 0), ("Harbour", 1200)]))
    sign = Place.objects.get(name="Harbour").get_absolute_url()
    address = request.getfixturevalue("served")
    page = request.getfixturevalue("page")  # Its event loop bars the ORM from this thread.
    session = {"name": "sessionid", "value": admin_client.cookies["sessionid"].value}
    page.context.add_cookies([{**session, "url": address}])

    page.goto(f"{address}/admin/catalog/place/import/")
    page.locator("[type=file]").set_input_files(tmp_path / "new.csv")
    page.get_by_role("button", name="Preview").click()
    gallery, harbour = (page.get_by_role("group", name=n) for n in ["<Gallery>", "Harbour"])
    expect(gallery.get_by_label("Leave it out")).to_be_checked()
    gallery.get_by_label("The same place as “Old Mill”").check()
    harbour.get_by_label("A new place").check()
    page.get_by_role("button", name="Confirm import").click()
    expect(page.get_by_text("The import has started")).to_be_visible()
    with ThreadPoolExecutor(1) as worker:
        places = worker.submit(import_as_a_worker).result()
    assert places == [("<Gallery>", 0), ("Harbour", 300), ("Harbour", 1200)]

    page.goto(f"{address}/admin/catalog/place/?q=Harbour")
    page.locator("#action-toggle").check()
    page.locator("[name=action]").select_option("merge_selected")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_text("Its music policy is “Silence”")).to_be_visible()
    page.get_by_label("48.01079").check()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("They are now one place")).to_be_visible()
    page.goto(address + sign)
    expect(page.get_by_role("heading", name="Harbour", exact=True)).to_be_visible()
    assert page.url != address + sign


def import_as_a_worker():
    with closing(connection):
        run_jobs(jobs.import_uploaded_sheet)
        return stored()
