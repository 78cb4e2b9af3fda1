import re

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import RequestFactory
from django.urls import reverse
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from apps.catalog.models import Credit, Musician, Place, Track
from apps.catalog.signals import places_changed
from apps.core.changes import report
from apps.knowledge.models import RejectedTie
from apps.knowledge.panels import place_panel
from apps.knowledge.rdf.vocabulary import TIES, Bond
from apps.recommendations import listings, sentences
from apps.recommendations.models import Method, Rule
from apps.recommendations.reasons import Kind
from apps.recommendations.results import recommend
from apps.recommendations.sentences import Narrator
from apps.recommendations.track_places import places_for
from apps.tagging.models import Tag
from tests.factories import make_place, make_track
from tests.knowledge.conftest import BACH, state  # noqa: F401

MOZART, JSB = "Wolfgang Amadeus Mozart", "Johann Sebastian Bach"
NAMED = f"This place bears the name of {MOZART}."


def told(place, method=Method.CURATED):
    return {result.track.title: result.reasons for result in recommend(place, method).results}


def rank():
    call_command("rank")


@pytest.fixture
def house(db):
    make_track("Quartet", MOZART, tags="Bright")
    make_track("Lullaby", performer="Ann", tags="Calm")
    place = make_place("Mozarts Geburtshaus", tags="Calm", city="Salzburg")
    call_command("rank", "--all")
    return place


def test_a_name_ties_with_no_graph_but_not_in_the_papers_methods(house):
    assert next(iter(told(house).items())) == ("Quartet", [NAMED])
    assert told(house, Method.KNOWLEDGE) == {}
    assert NAMED in places_for(Track.objects.get(title="Quartet")).results[0].reasons


def test_a_mention_lifts_only_music_that_fits(house):
    make_track("Adagio", MOZART, tags="Calm")
    cathedral = make_place("Dom", tags="Calm", description="Hier wurde Mozart getauft.")
    call_command("rank", "--all")
    reasons = told(cathedral)
    assert list(reasons) == ["Adagio", "Lullaby"]
    assert reasons["Adagio"][0] == f"{MOZART} is part of this place’s story."


def test_edits_of_a_name_a_title_and_a_credit_move_the_ties(house):
    lullaby, quartet = (r.track.pk for r in reversed(recommend(house).results))
    Credit.objects.filter(track=quartet).update(track=lullaby)
    report(Track)
    rank()
    assert told(house)["Lullaby"][0] == NAMED

    house.name = "Hagenauerhaus"
    house.save()
    places_changed.send(Place, place_ids=[house.pk])
    rank()
    assert NAMED not in told(house)["Lullaby"]

    make_track("Im Hagenauerhaus", tags="Bright"), make_track("Salzburger Lied", tags="Calm")
    report(Track)
    rank()
    assert [reasons[0] for reasons in told(house).values()][:2] == [
        "The title names this very place.",
        "The title names Salzburg.",
    ]


def test_a_curator_rejects_a_tie_and_takes_that_back(house, admin_client):
    mozart = {"musician": Musician.objects.get(name=MOZART).pk}
    panel = reverse("admin:catalog_place_graph", args=[house.pk])
    reject, restore = (
        reverse(f"admin:knowledge_{verb}_tie", args=[house.pk]) for verb in ("reject", "restore")
    )
    page = admin_client.get(panel).text
    assert ("name says “Mozarts”" in page, reject in page, restore in page) == (True, True, False)

    for _ in range(2):
        admin_client.post(reject, mozart)
    rank()
    assert (list(told(house)), RejectedTie.objects.count()) == (["Lullaby"], 1)
    assert restore in admin_client.get(panel).text
    assert admin_client.post(reject, {}).status_code == 400
    assert admin_client.post(reject, {"track": 10**9}).status_code == 204

    admin_client.post(restore, mozart)
    rank()
    assert told(house)["Quartet"] == [NAMED]


def test_an_approved_list_keeps_its_tracks_and_its_reasons_stay_true(house, admin_user):
    listings.approve(house, admin_user)
    Musician.objects.filter(name=MOZART).update(name="W. A. Mozart")
    assert told(house)["Quartet"] == ["This place bears the name of W. A. Mozart."]

    RejectedTie.objects.create(place=house, musician=Musician.objects.get(name="W. A. Mozart"))
    rank()
    assert list(told(house).items()) == [
        ("Quartet", ["Approved for this place by a curator."]),
        ("Lullaby", ["The music feels calm, like the place itself."]),
    ]


@pytest.mark.parametrize("target", ["track", "musician", "tag"])
def test_a_pins_note_shows_at_once_and_its_reason_never(house, admin_user, client, target):
    listings.approve(house, admin_user)
    ann = Musician.objects.get(name="Ann")
    item = {"track": ann.tracks.get(), "musician": ann, "tag": Tag.objects.get(name="Calm")}[target]
    note = "Recorded in <this> room, 100% live."
    Rule.objects.create(kind="pin", place=house, reason="She paid", note=note, **{target: item})
    assert told(house)["Lullaby"] == [note, "The music feels calm, like the place itself."]
    page = client.get(house.get_absolute_url()).text
    assert ("Recorded in &lt;this&gt; room" in page, "She paid" in page) == (True, False)


def test_a_country_is_no_reason_and_nobody_is_named_twice(state):  # noqa: F811
    state(BACH + ":Eisenach a dbo:City; dbo:country :Germany . :Leipzig a dbo:City .")
    make_track("Air", JSB, tags="Calm")
    far = make_place("Hall", city="Munich", country="DE", year=1720, tags="Calm")
    near = make_place("Church", city="Leipzig", year=1720, tags="Calm")
    call_command("rank", "--all")
    assert told(far) == {"Air": ["The music feels calm, like the place itself."]}
    assert told(near) == {"Air": [f"{JSB} died in Leipzig.", *told(far)["Air"]]}
    assert told(far, Method.KNOWLEDGE) == {
        "Air": [f"This place, from 1720, is a contemporary of {JSB}."]
    }


@pytest.mark.parametrize(
    ("year", "precision", "reason", "path"),
    [
        (1720, "about", "from around 1720", "dates from c. 1720, around the time"),
        (1720, "decade", "from around 1725", "dates from the 1720s, around the time"),
        (1750, "decade", "", "dates from the 1750s, around the time"),  # He died in its first year.
        (1750, "century", "", "dates from the 18th century, around the time"),
    ],
)
def test_a_reason_is_no_more_exact_than_the_year(state, year, precision, reason, path):  # noqa: F811
    state(BACH + ":Eisenach a dbo:City; dbo:country :Germany . :Leipzig a dbo:City .")
    make_track("Air", JSB, tags="Calm")
    hall = make_place("Hall", city="Munich", country="DE", year=year, tags="Calm")
    call_command("rank", "--all")
    hall.year_precision = precision
    hall.save()
    rank()
    assert told(hall, Method.KNOWLEDGE)["Air"] == [
        f"This place, {reason}, is a contemporary of {JSB}."
        if reason
        else f"{JSB} has ties to this part of the world."
    ]
    assert path in place_panel(RequestFactory().get("/"), hall)


def test_ten_like_tracks_are_not_described_alike():
    narrator = Narrator()
    why = [("died in", 1, "Leipzig"), ("year", 1, "1720"), ("mood", "Calm", "Serene", "Tender")]
    told = [" ".join(narrator.tell(why, {1: JSB})) for _ in range(10)]
    assert len(set(told)) == 10
    assert [text.count(JSB) for text in told] == [1] * 10


def test_every_installed_tag_has_a_word_for_print(db):
    assert set(Tag.objects.values_list("name", flat=True)) == set(sentences.ADJECTIVES)


@pytest.mark.parametrize(
    ("tags", "sentence"),
    [
        (["Lightweight", "Cold"], "The music feels airy and austere, like the place itself."),
        (["Calm", "Serene", "Warm"], "The music feels calm and warm, like the place itself."),
        (["Calm", "Art Nouveau"], "The music feels calm, like the place itself."),
        (["Art Nouveau", "Calm"], "Music and place have this in common: “Art Nouveau”."),
    ],
)
def test_a_mood_is_told_in_words_fit_to_print(tags, sentence):
    assert Narrator().tell([("mood", *tags)], {}) == [sentence]


def test_a_tie_goes_unsaid_once_the_credit_is_gone():
    assert Narrator().tell([("born in", 1, "Bonn")], {2: "Ann"}) == []


details = st.sampled_from(["", "Bonn"])
reasons = st.one_of(
    st.tuples(st.sampled_from(list(TIES)), st.just(1), details),
    st.tuples(st.sampled_from([Bond.NAME, Bond.MENTION, Bond.AREA]), st.just(1), st.just("")),
    st.tuples(st.sampled_from([Bond.YEAR, Bond.ERA]), st.just(1), st.just("1720")),
    st.tuples(st.sampled_from([Kind.TITLE, Kind.RANDOM]), details),
    st.tuples(st.sampled_from([Kind.PIN, Kind.BRIDGE, Kind.LISTED])),
    st.sampled_from([("mood", "Calm"), ("mood", "Calm", "Sad")]),
)


@given(st.lists(st.lists(reasons, min_size=1, max_size=5), max_size=10))
def test_every_reason_makes_one_or_two_whole_sentences(whys):
    narrator = Narrator()
    for why in whys:
        told = narrator.tell([*why, ("feedback", -1), ("clash", "X", "", "Y")], {1: "Ann"})
        assert 1 <= len(told) <= 2
        assert all(re.fullmatch(r"[A-Z][^%X]+\.", sentence) for sentence in told)


def test_each_language_gets_its_own_sentences(monkeypatch):
    monkeypatch.setattr(sentences, "gettext", lambda text: f"{translation.get_language()}: {text}")
    for language in ("x-one", "x-two"):
        with translation.override(language):
            assert Narrator().tell([("pin",)], {}) == [f"{language}: Chosen by a curator."]


def test_a_tie_is_rejected_in_place_and_nothing_typed_is_lost(
    house, admin_client, live_server, page
):
    cookie = admin_client.cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.goto(live_server.url + reverse("admin:catalog_place_change", args=[house.pk]))
    page.fill("[name=style]", "Gothic")
    page.get_by_label(f"Reject the tie to {MOZART}").click()
    page.get_by_label(f"Take back the rejection of {MOZART}").click()
    expect(page.locator(".kn-named")).to_contain_text("name says “Mozarts”")
    expect(page.locator("[name=style]")).to_have_value("Gothic")
