import io

import pytest
from django.contrib.auth.models import Group, User
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from apps.catalog.models import Credit, Musician, Picture, Rights, Track
from apps.core.collisions import compare
from apps.curation.models import Edit
from apps.guides.models import Walk
from apps.recommendations.models import Rule
from apps.tagging.decisions import decide, verdicts_on
from apps.tagging.models import Prediction
from tests.curation.review.pages import act
from tests.databases import at_once
from tests.factories import make_place, make_track, predict, tag_ids
from tests.guides.factories import make_walk
from tests.pages import OpenPage, admin_url

pytestmark = pytest.mark.django_db

versions = st.fixed_dictionaries(dict.fromkeys("abc", st.integers(0, 2)))


def png(name, colour):
    Image.new("RGB", (4, 4), colour).save(written := io.BytesIO(), "PNG")
    return SimpleUploadedFile(name, written.getvalue())


@given(versions, versions, versions)
def test_every_change_of_either_writer_is_kept_or_collides(seen, wanted, stored):
    comparison = compare(seen=seen, wanted=wanted, stored=stored)
    merged = stored | {key: wanted[key] for key in comparison.changed}
    for key in seen:
        changes = {wanted[key], stored[key]} - {seen[key]}
        assert (key in comparison.colliding) == (len(changes) == 2)
        assert len(changes) != 1 or {merged[key]} == changes


def test_a_collision_shows_their_value_keeps_mine_and_can_be_overruled(admin_client):
    track = make_track(rights=Rights.BY_LICENCE)
    mine, theirs = OpenPage(admin_client, track), OpenPage(admin_client, track)
    theirs.save(rights=Rights.WITHHELD, licence="Theirs")

    again = mine.save(rights=Rights.CLEARED, title="Mine")
    assert "changed this to “Withheld, whatever the licence”" in again.response.text
    assert (again.values["title"], again.values["licence"]) == (["Mine"], ["Theirs"])
    track.refresh_from_db()
    assert (track.title, track.rights) == ("Air", Rights.WITHHELD)

    assert again.save() is None
    track.refresh_from_db()
    assert (track.title, track.rights, track.licence) == ("Mine", Rights.CLEARED, "Theirs")


def test_a_page_that_came_back_with_an_error_is_as_safe(admin_client):
    place = make_place()
    (calm,) = tag_ids("Calm")
    again = OpenPage(admin_client, place).save(year="old", city="Mine", tags=[calm])
    OpenPage(admin_client, place).save(is_published=None)
    assert again.save(year="1212") is None
    place.refresh_from_db()
    assert (place.year, place.city, place.is_published) == (1212, "Mine", False)
    assert verdicts_on(place) == {calm: True}


@pytest.mark.parametrize("text", ["One.\nTwo.", "One.\r\nTwo.\rThree.", "\n One.\n\n"])
def test_what_was_not_edited_is_not_changed_locked_or_recorded(admin_client, text):
    place = make_place(description=text, style=text, latitude=51.33930000001, longitude=12.0)
    assert OpenPage(admin_client, place).save(city="Leipzig") is None
    place.refresh_from_db()
    assert (place.description, place.style, place.edited) == (text, text, ["city"])
    assert list(Edit.objects.get().changes) == ["city"]


def test_an_edited_text_is_stored_with_plain_line_ends(admin_client):
    place = make_place(description="One. Two.")
    OpenPage(admin_client, place).save(description="One.\r\nTwo.")
    place.refresh_from_db()
    assert (place.description, place.edited) == ("One.\nTwo.", ["description"])


def test_two_peoples_changes_to_a_set_are_both_kept(admin_client):
    user = User.objects.create(username="someone")
    curator, reviewer = (Group.objects.get(name=name) for name in ("Curator", "Reviewer"))
    user.groups.add(curator)
    mine, theirs = OpenPage(admin_client, user), OpenPage(admin_client, user)
    theirs.save(groups=[])
    assert mine.save(groups=[curator.pk, reviewer.pk]) is None
    assert list(user.groups.all()) == [reviewer]


@pytest.mark.parametrize("changes", [{"confirm_tags": "on"}, {"tags": []}])
def test_a_tag_decided_since_is_not_overruled_unseen(admin_client, changes):
    predict(place := make_place(), "Calm")
    (calm,) = tag_ids("Calm")
    page = OpenPage(admin_client, place)
    theirs = "tags" in changes
    decide(place, *([{calm}, set()] if theirs else [set(), {calm}]))

    again = page.save(**changes)
    assert f"page open: Calm {'yes' if theirs else 'no'}." in again.response.text
    assert "before you save again: Tags." in again.response.text
    assert verdicts_on(place) == {calm: theirs}
    assert again.save() is None
    assert verdicts_on(place)[calm] is False


def test_a_prediction_made_since_is_neither_confirmed_nor_rejected(admin_client):
    predict(place := make_place(), "Calm")
    page = OpenPage(admin_client, place)
    Prediction.objects.update(predicted=tag_ids("Sad"))
    assert page.save(city="Leipzig") is None
    place.refresh_from_db()
    assert (verdicts_on(place), place.edited) == ({}, ["city"])


def test_rows_added_and_removed_since_stay_so(admin_client):
    track = make_track(composer="Bach")
    page = OpenPage(admin_client, track)
    track.credits.all().delete()
    Credit.objects.create(track=track, musician=Musician.objects.create(name="Handel"))
    assert page.save(title="Mine") is None
    track.refresh_from_db()
    assert (track.musician_names, track.edited) == (["Handel"], ["title"])

    row = {"credits-1-musician": Musician.objects.get(name="Bach").pk, "credits-1-role": "composer"}
    assert page.save(**row, **{"credits-TOTAL_FORMS": 2}) is None
    assert track.musician_names == ["Bach", "Handel"]


def test_editing_a_row_that_was_removed_is_a_collision(admin_client):
    track = make_track(composer="Bach")
    page = OpenPage(admin_client, track)
    track.credits.all().delete()
    again = page.save(title="Mine", **{"credits-0-role": "performer"})
    assert "Someone else removed a row" in again.response.text
    assert again.save() is None
    track.refresh_from_db()
    assert (track.title, track.musician_names) == ("Mine", [])


def test_removing_a_row_that_was_edited_is_a_collision(admin_client):
    track = make_track(composer="Bach")
    page = OpenPage(admin_client, track)
    track.credits.update(role="performer")
    again = page.save(**{"credits-0-DELETE": "on"})
    assert "Someone else changed this row" in again.response.text
    assert "before you save again: Credits." in again.response.text
    assert track.credits.exists()
    assert again.save(**{"credits-0-DELETE": "on"}) is None
    assert not track.credits.exists()


def test_a_picture_replaced_since_is_not_replaced_unseen(admin_client):
    picture = Picture.objects.create(place=make_place(), image=png("a.png", "red"), credit="Me")
    mine, theirs = (OpenPage(admin_client, picture.place) for _ in range(2))
    assert theirs.save(**{"pictures-0-image": png("b.png", "green")}) is None
    again = mine.save(**{"pictures-0-image": png("c.png", "blue")})
    assert "Someone else replaced this file" in again.response.text
    assert again.save(**{"pictures-0-image": png("c.png", "blue")}) is None


def test_the_order_of_pins_survives_a_stale_list(admin_client):
    one, other = (
        Rule.objects.create(kind="pin", track=make_track(title), reason="Ours") for title in "AB"
    )
    page = OpenPage(admin_client, "/admin/recommendations/rule/")
    Rule.objects.filter(pk=one.pk).update(position=7)
    assert page.save(**{"form-1-position": 3}) is None
    assert dict(Rule.objects.values_list("pk", "position")) == {one.pk: 7, other.pk: 3}
    assert "changed this to “7”" in page.save(**{"form-0-position": 2}).response.text


@pytest.fixture
def stops():
    return [make_place(name, latitude=51, longitude=12 + n / 1000) for n, name in enumerate("ABC")]


def test_a_walk_keeps_a_new_stop_or_shows_it(admin_client, stops):
    a, b, c = stops
    walk = make_walk(a)
    page = OpenPage(admin_client, walk)
    OpenPage(admin_client, walk).save(itinerary=f"[[{a.pk},300],[{b.pk},60]]")
    assert page.save(name="Mine") is None
    assert [stop.place for stop in walk.stops.all()] == [a, b]

    route = "".join(f'<rtept lat="51" lon="{lon}"/>' for lon in (12, 12.01))
    gpx = SimpleUploadedFile("a.gpx", f"<gpx><rte>{route}</rte></gpx>".encode())
    for changes in [{"itinerary": f"[[{c.pk},300]]"}, {"gpx": gpx}]:
        assert "“A (5 min), B (1 min)”" in page.save(**changes).response.text


@pytest.mark.parametrize("all_listed", [False, True])
def test_an_action_left_open_asks_again_only_about_what_it_would_change(admin_client, all_listed):
    mine, other = (make_track(title, rights=Rights.BY_LICENCE) for title in ("Air", "Jig"))
    asked = act(admin_client, "set_rights", [mine], select_across=int(all_listed))
    page = OpenPage(admin_client, admin_url(mine, "changelist"), asked)
    OpenPage(admin_client, other).save(rights=Rights.WITHHELD)
    make_track("Reel", rights=Rights.BY_LICENCE)

    answered = admin_client.post(page.url, page.values | {"rights": Rights.CLEARED}, follow=True)
    assert ("page open: Jig, Reel." in answered.text) == all_listed
    assert list(Track.objects.filter(rights=Rights.CLEARED)) == ([] if all_listed else [mine])


def test_a_form_sent_twice_is_saved_once(admin_client, stops):
    page = OpenPage(admin_client, "/admin/guides/walk/add/")
    values = {"name": "Tour", "itinerary": f"[[{stops[0].pk},300]]"}
    assert at_once(lambda: page.save(**values), threads=2) == [None, None]
    assert Walk.objects.count() == 1

    page.save(**values | {"name": "Another, after going back"})
    OpenPage(admin_client, page.url).save(**values)
    assert Walk.objects.count() == 3


def test_a_row_sent_twice_is_added_once(admin_client):
    page = OpenPage(admin_client, make_place())
    for _ in range(2):
        row = {"pictures-0-image": png("a.png", "red"), "pictures-0-credit": "Me"}
        assert page.save(**row, **{"pictures-TOTAL_FORMS": 1}) is None
    assert Picture.objects.count() == 1


def test_a_row_offers_no_choice_of_its_parent(admin_client):
    make_track("Another piece")

    page = OpenPage(admin_client, make_track("Air", "Bach"))

    assert "credits-0-musician" in page.values
    assert "Another piece" not in page.response.text
