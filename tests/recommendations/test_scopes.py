import pytest
from django.core.management import call_command

from apps.catalog.models import Place, Track
from apps.curation.merges.places import disagreements, merge_places
from apps.recommendations import listings
from apps.recommendations.jobs import rank
from apps.recommendations.models import Method, Rule, StaleMark
from apps.recommendations.results import recommend
from apps.recommendations.rules import bans_everywhere, rules_for
from tests.curation.review.pages import revert
from tests.factories import make_place, make_track, predict, run_jobs
from tests.pages import OpenPage, admin_url

pytestmark = pytest.mark.django_db

SCOPES = [
    ({"place_kind": "CASTLE"}, {"Wawel", "Malbork", "Prague"}),
    ({"city": "krakow"}, {"Wawel", "Market", "Namesake"}),
    ({"city": "Krakow", "country": "PL"}, {"Wawel", "Market"}),
    ({"country": "PL"}, {"Wawel", "Market", "Malbork"}),
    ({"place_kind": "castle", "country": "PL"}, {"Wawel", "Malbork"}),
]


@pytest.fixture(autouse=True)
def places():
    for title in "ABCDEF":
        predict(make_track(title, f"Composer {title}", tags="Calm"), "Calm")
    make_place("Ruin", "Sad")  # A tag that every place has would count for nothing.
    make_track("Z", tags="Sad")
    places = {
        name: make_place(name, "Calm", kind=kind, city=city, country=country)
        for name, kind, city, country in [
            ("Wawel", "Castle", "Kraków", "PL"),
            ("Market", "square", "KRAKÓW", "PL"),
            ("Malbork", "castle", "Malbork", "PL"),
            ("Prague", "castle", "Praha", "CZ"),
            ("Namesake", "", "Krakow", "US"),
            ("Nowhere", "", "", ""),
        ]
    }
    call_command("rank", "--all")
    return places


def rule(kind, title, **scope):
    return Rule.objects.create(kind=kind, track=Track.objects.get(title=title), **scope)


def titles(place, method=Method.CURATED):
    return "".join(result.track.title for result in recommend(place, method).results)


def add(client, kind, **scope):
    data = {"kind": kind, "reason": "Ours", "position": 1, "track": Track.objects.first().pk}
    return client.post("/admin/recommendations/rule/add/", data | scope, follow=True).text


@pytest.mark.parametrize(("scope", "names"), SCOPES)
def test_a_ban_holds_at_once_in_its_scope_alone(places, admin_user, scope, names):
    listings.approve(places["Wawel"], admin_user)
    ban = rule("ban", "A", **scope)
    for method in [Method.CURATED, Method.TAG, Method.GENRE]:
        assert {name for name, at in places.items() if "A" not in titles(at, method)} == names
    assert {name for name, at in places.items() if Rule.objects.holding_at(at)} == names
    assert {place.name for place in ban.places()} == names
    assert set(StaleMark.objects.values_list("place_id")) == {(places[n].pk,) for n in names}
    assert not bans_everywhere().bans


def test_a_ban_follows_a_place_whose_city_is_edited(places, admin_client):
    rule("ban", "A", city="Kraków")
    run_jobs(rank)
    OpenPage(admin_client, places["Malbork"]).save(city="Krakow")
    OpenPage(admin_client, places["Wawel"]).save(city="Elsewhere")
    assert "A" not in titles(places["Malbork"])
    assert "A" in titles(places["Wawel"])


def test_a_rule_that_moves_changes_the_stored_lists_that_it_leaves(places):
    ban = rule("ban", "A", city="Praha")
    run_jobs(rank)
    ban.city = "Malbork"
    ban.save()
    run_jobs(rank)
    assert [
        name for name, place in places.items() if ban.track not in place.listing.tracks.all()
    ] == ["Malbork"]


def test_the_narrower_pin_comes_first_and_any_ban_outranks_it(places, admin_client):
    wawel = places["Wawel"]
    rule("pin", "A")
    rule("pin", "B", country="PL", position=2)
    rule("pin", "C", place_kind="castle", position=3)
    rule("pin", "D", city="Kraków", position=4)
    rule("pin", "E", city="Kraków", country="PL", position=5)
    rule("pin", "F", place=wawel, position=6)
    assert titles(wawel) == "FEDCBA"
    assert "".join(pin.track.title for pin in Rule.objects.holding_at(wawel)) == "FEDCBA"
    rule("ban", "F", country="PL")
    assert titles(wawel) == "EDCBA"
    page = admin_client.get(admin_url(places["Prague"], "change", places["Prague"].pk)).text
    assert "Pin C at every castle" in page
    assert "in Poland" not in page


def test_a_pin_for_a_city_does_not_get_round_a_memorials_restraint(places):
    Track.objects.filter(title="A").update(voice="voice")
    Place.objects.update(sensitivity="remembrance", music_policy="automatic")
    rule("pin", "A", city="Kraków")
    assert "A" not in titles(places["Wawel"])


def test_rules_of_every_scope_take_two_queries(places, django_assert_num_queries):
    for scope, _ in SCOPES:
        rule("ban", "A", **scope)
    with django_assert_num_queries(2):
        assert sum(bool(r.bans) for r in rules_for([p.pk for p in places.values()])) == 5


def test_the_form_knows_of_scopes(places, admin_client):
    assert "holds at 3 places" in add(admin_client, "pin", city="Kraków")
    assert "already here" in add(admin_client, "pin", city="KRAKOW")
    assert "No place is like that" in add(admin_client, "ban", city="Krakau")
    assert "not both" in add(admin_client, "ban", city="Praha", place=places["Wawel"].pk)
    add(admin_client, "pin", city="Praha", country="CZ")
    assert "outranks: Pin A in Praha, Czechia." in add(admin_client, "ban", country="CZ")
    assert "A ban outranks" in add(admin_client, "pin", place=places["Prague"].pk)
    assert "A ban outranks" in add(admin_client, "pin", place_kind="castle", country="CZ")
    assert "A ban outranks" not in add(admin_client, "pin", place_kind="castle")


def test_a_deleted_rule_comes_back_with_its_scope(places, admin_client):
    ban = rule("ban", "A", city="Kraków", country="PL", reason="Ours")
    admin_client.post(admin_url(ban, "delete", ban.pk), {"post": "yes"})
    revert(admin_client)
    assert str(Rule.objects.get()) == "Ban A in Kraków, Poland"


def test_a_merge_keeps_a_ban_that_held_for_the_other_places_kind(places, admin_user):
    rule("ban", "A", place_kind="castle")
    rule("ban", "B", city="Kraków")
    rule("pin", "A", place=places["Market"])
    said = disagreements(places["Market"], [places["Wawel"]])
    assert "“A” is banned at every castle, and so stays banned at this place." in said
    merge_places(places["Market"], [places["Wawel"]], admin_user)
    assert [str(own) for own in places["Market"].rules.all()] == ["Ban A at Market"]
