import pytest

from apps.catalog.models import Place
from apps.curation.models import Edit
from apps.knowledge.models import Source
from apps.sources import jobs
from apps.sources.models import Fetch
from apps.sources.wikidata import Item, year_of
from tests.factories import make_place, run_jobs
from tests.sources.conftest import run, work_on
from tests.sources.stand_in import WD, claim, date, json_reply, point

pytestmark = pytest.mark.django_db


def pick(item_id, place=None):
    return run("place", place, item_id=item_id, service="Wikidata")


def replay(services, body):
    services.tamper = lambda request, reply: (
        json_reply(body) if request.path == "/wikidata/api" else reply
    )


def test_a_search_sends_the_name_as_it_is_and_keeps_the_candidates(services, recorded):
    replay(services, recorded("wbsearchentities-abc"))
    fetch = jobs.ask("search", name='a&action=b|"c"')
    work_on(fetch)
    assert services.requests[0].parameters["search"] == 'a&action=b|"c"'
    assert fetch.results[0] == {
        "id": "Q169889",
        "name": "American Broadcasting Company",
        "description": "American broadcast television network",
    }


def test_a_pick_fills_in_the_place_and_fetches_its_neighbourhood(vienna):
    pick("Q10")
    place = Place.objects.get()
    assert (place.name, place.description) == ("Old Palace", "Palace in Vienna")
    assert (place.latitude, place.longitude, place.whereabouts) == (48.2, 16.37, "Vienna, Austria")
    assert (place.year, place.style, place.kind) == (1720, "Baroque architecture", "palace")
    assert place.iri == f"{WD}Q10"
    run_jobs(jobs.run_fetch)
    assert Source.objects.get().origin == place.iri


def test_a_place_with_that_iri_is_updated_and_keeps_its_edits(vienna):
    place = make_place(
        "Our Palace",
        iri="https://www.wikidata.org/wiki/Q10",
        year=1,
        latitude=48,
        longitude=16,
        edited=["name", "latitude"],
    )
    assert pick("Q10").notes == ["A curator's edits were kept: name, latitude, longitude."]
    place = Place.objects.get()
    assert (place.name, place.year, place.latitude, place.longitude) == ("Our Palace", 1720, 48, 16)


def test_a_pick_is_an_import_in_the_history(vienna, admin_user):
    place = make_place("Palais")
    run("place", place, item_id="Q10", service="Wikidata", author_id=admin_user.pk)
    entry, update = Edit.objects.filter(author=admin_user)
    assert (entry.item_name, update.changes["city"]) == (
        "Old Palace, from Wikidata",
        ["", "Vienna"],
    )


def test_a_search_from_a_place_fills_in_that_place(vienna):
    place = make_place("Palais", description="Ours.", edited=["description"])
    pick("Q10", place)
    assert list(Place.objects.values_list("pk", "description", "city")) == [
        (place.pk, "Ours.", "Vienna")
    ]


def test_an_item_is_not_given_to_a_second_place(palace):
    assert "already the place “Old Palace”" in pick("Q10", make_place("Other")).failure


def test_an_item_that_fits_several_places_is_never_guessed(vienna):
    for _ in range(2):
        make_place("Old Palace", city="Vienna")
    assert "fits several places" in pick("Q10").failure
    assert not Place.objects.exclude(iri="").exists()


@pytest.mark.parametrize(
    ("name", "latitude"),
    [("Old Palace", 48.2001), ("Old Palace", 48.203), ("The Old Palace", 48.2)],
)
def test_an_item_updates_a_place_that_is_a_little_off_or_named_otherwise(vienna, name, latitude):
    make_place(name, latitude=latitude, longitude=16.37)
    pick("Q10")
    assert Place.objects.values_list("name", "latitude").get() == ("Old Palace", 48.2)


def test_an_item_on_the_spot_of_another_name_is_never_guessed(vienna):
    make_place("Hofburg", latitude=48.2, longitude=16.37, kind="museum")
    assert "may be the place “Hofburg”" in pick("Q10").failure
    assert Place.objects.get().iri == ""


def test_an_unlike_place_with_the_items_iri_is_left_alone(vienna):
    harbour = make_place("Harbour", latitude=54, longitude=10, iri=f"{WD}Q10")
    for _ in range(2):
        pick("Q10")
    assert list(Place.objects.values_list("name", flat=True)) == [harbour.name, "Old Palace"]


def test_a_namesake_elsewhere_is_another_place(vienna):
    make_place("Old Palace", city="Stuttgart", country="DE")
    pick("Q10")
    assert Place.objects.count() == 2


def test_an_item_with_only_a_mul_label_is_named_by_it(services, recorded):
    replay(services, recorded("entitydata-Q42"))
    pick("Q42")
    assert Place.objects.get().name == "Douglas Adams"


def test_a_redirected_item_updates_the_place_under_its_new_id(services, recorded):
    make_place("Before", iri=f"{WD}Q16231742")
    replay(services, recorded("entitydata-Q16231742"))
    pick("Q16231742")
    assert list(Place.objects.values_list("name", "iri")) == [("Kangnam", f"{WD}Q3571994")]


def test_preferred_statements_win(recorded):
    item = Item(recorded("entitydata-Q8646")["entities"]["Q8646"])
    assert (item.dating.year, item.keys("P17")) == (1997, ["wd:Q148"])
    assert item.position == pytest.approx((22.278, 114.159), abs=0.001)


def test_deprecated_unknown_and_unearthly_values_are_passed_over():
    claims = {
        "P571": [claim(date("+1500-00-00"), "deprecated"), {"rank": "normal", "mainsnak": {}}],
        "P1619": [claim(date("+1900-00-00"))],
        "P625": [claim(point(1, 2, globe="Q405")), claim(point(10, 350))],
        "P17": [claim("Q1", qualifiers={"P582": []}), claim("Q2")],
    }
    item = Item({"id": "Q7", "labels": [], "claims": claims})
    assert (item.name, item.dating.year, item.position) == ("Q7", 1900, (10, -10))
    assert item.keys("P17") == ["wd:Q2", "wd:Q1"]


def test_a_place_built_bce_has_a_negative_year(services):
    services.add_item("Q7", "Curia", P571=date("-0044-00-00"))
    pick("Q7")
    assert Place.objects.get().year == -44


@pytest.mark.parametrize(
    ("time", "precision", "year"),
    [
        ("+1756-01-27", 11, 1756),
        ("+1890-00-00", 8, 1895),
        ("+1201-00-00", 7, 1250),
        ("+1300-00-00", 7, 1250),
        ("-0500-00-00", 7, -450),
        ("-3000-00-00", 6, None),
    ],
)
def test_a_date_is_read_at_its_precision(time, precision, year):
    assert year_of(time, precision) == year


@pytest.mark.parametrize(("precision", "shown"), [(7, "19th century"), (8, "1880s"), (9, "1880")])
def test_a_place_is_dated_no_more_exactly_than_its_item(services, precision, shown):
    services.add_item("Q7", "Hall", P571=date("+1880-00-00", precision))
    pick("Q7")
    assert Place.objects.get().year_text == shown


def test_a_date_that_is_qualified_as_circa_is_not_exact():
    snak = {"datavalue": {"value": date("+1750-00-00")}}
    claim = {"rank": "normal", "mainsnak": snak, "qualifiers": {"P1480": []}}
    assert Item({"id": "Q7", "claims": {"P571": [claim]}}).dating == (1750, "about")


def test_an_unknown_item_is_reported_and_adds_nothing(services, recorded):
    assert pick("Q404").failure == "Wikidata has no item Q404."
    replay(services, recorded("wbgetentities-bogus"))
    assert "Could not find such an entity" in pick("Q404").failure
    assert not Place.objects.exists()
    assert not Fetch.objects.filter(kind="neighbourhood").exists()
