"""A year such as "12. Jh." never passes for an exact one, whoever writes the place next."""

import pytest
from django.contrib.auth.models import Permission, User

from apps.catalog.models import Place
from apps.curation.merges.places import merge_places
from apps.curation.models import Edit
from apps.imports.item_edits import ApiClient, change_place
from tests.api.clients import client_with_key
from tests.curation.review.pages import admin_url, edit, revert
from tests.curation.review.test_undo import last_import, undo
from tests.factories import make_place
from tests.imports.test_sheet_decisions import export, load

pytestmark = pytest.mark.django_db


def sheet(year, header="Baujahr"):
    return f"name,lat,lon,{header}\nHaus,47.8,13.04,{year}\n"


def shown():
    return Place.objects.get().year_text


@pytest.fixture
def house():
    load(Place, sheet("12. Jh."))
    return Place.objects.get()


def test_visitors_and_programs_are_told_the_century(client, house):
    page = client.get(house.get_absolute_url(), headers={"Accept-Language": "de"}).text
    assert "<span>12. Jahrhundert</span>" in page
    api = client_with_key()
    place = api.get(f"/api/v1/places/{house.pk}/", headers={"Accept-Language": "it"}).json()
    dating = [place[name] for name in ("year", "year_precision", "year_text")]
    assert dating == [1150, "century", "XII secolo"]


def test_a_number_in_a_column_of_centuries_is_one():
    load(Place, sheet("12", "Jahrhundert"))
    assert shown() == "12th century"


def test_an_export_brings_the_precision_to_another_site(house):
    rows = export(Place, stamped=False)
    assert (rows[0]["year"], rows[0]["year_precision"]) == ("1150", "century")
    house.delete()
    load(Place, rows)
    assert shown() == "12th century"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({}, (1150, "century")),
        ({"year": "1181"}, (1181, "")),
        ({"year": "1180s"}, (1180, "decade")),
        ({"year": "13th century"}, (1250, "century")),
        ({"year": ""}, (None, "")),
        ({"year": "long ago"}, (1150, "century")),
        ({"year_precision": ""}, (1150, "")),
        ({"year_precision": "roughly"}, (1150, "century")),
        ({"year": "1181", "year_precision": "About"}, (1181, "about")),
    ],
)
def test_either_cell_of_an_export_can_be_edited(house, cells, expected):
    rows = [export(Place)[0] | cells]
    for _ in range(2):
        load(Place, rows)
        assert Place.objects.values_list("year", "year_precision").get() == expected


def test_a_curator_types_it_in_words_and_can_take_it_back(curator, house):
    assert 'value="12th century"' in curator.get(admin_url(house, "change", house.pk)).text
    edit(curator, house, kind="museum")
    assert (house.year, house.year_precision, house.edited) == (1150, "century", ["kind"])
    edit(curator, house, year="1181")
    load(Place, sheet("12. Jh."))
    assert shown() == "1181"
    revert(curator, Edit.objects.filter(reason="form").first())
    assert shown() == "12th century"
    load(Place, sheet("um 1160"))
    assert shown() == "c. 1160"
    edit(curator, house, year="1880s")
    assert shown() == "1880s"


def test_the_form_refuses_what_is_no_year(curator):
    page = curator.post(admin_url(Place(), "add"), {"name": "Haus", "year": "long ago"})
    assert "is not a year" in page.context["adminform"].form.errors["year"][0]


def test_whoever_may_only_look_reads_the_century_too(client, house):
    reader = User.objects.create(username="reader", is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_place"))
    client.force_login(reader)
    assert "12th century" in client.get(admin_url(house, "change", house.pk)).text


def test_a_program_that_sends_another_year_means_it_exactly(house):
    for values, expected in [
        ({"year": 1150, "kind": "museum"}, "12th century"),
        ({"year": 1250, "year_precision": "century"}, "13th century"),
        ({"year": 1281}, "1281"),
    ]:
        change_place(house, values, ApiClient("app", "abc"))
        assert shown() == expected


def test_undoing_an_import_restores_the_precision(curator, house):
    load(Place, sheet("1181"))
    assert shown() == "1181"
    undo(curator, last_import())
    assert shown() == "12th century"


def test_nothing_taken_back_makes_a_later_century_exact(curator):
    load(Place, sheet("1150"))
    load(Place, sheet("12. Jh."))
    refinement, first = last_import(), Edit.objects.filter(kind="place").first()
    edit(curator, Place.objects.get(), year="13th century")
    revert(curator, first)
    undo(curator, refinement)
    assert shown() == "13th century"


@pytest.mark.parametrize(("year", "expected"), [(None, "12th century"), (1181, "1181")])
def test_a_merge_keeps_each_year_with_its_own_precision(house, year, expected):
    merge_places(make_place("Museum", year=year), [house], User.objects.create(username="ann"))
    assert shown() == expected
    load(Place, sheet("12. Jh."))
    assert shown() == expected
