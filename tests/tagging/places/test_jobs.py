import csv

import pytest

from apps.catalog.models import Place
from apps.catalog.signals import places_changed
from apps.core.changes import Write, report
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.tagging.jobs import suggest_place_tags
from apps.tagging.models import Decision, Prediction, Tag, TextVector
from apps.tagging.models.evidence import about
from apps.tagging.places import sensitivity
from apps.tagging.profiles import profile_of
from apps.tagging.signals import predictions_changed
from tests.factories import decide, judge, make_place, make_track

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def encoded(text_model, monkeypatch):
    """The texts given to the model."""
    texts, encode = [], text_model.encode
    monkeypatch.setattr(text_model, "encode", lambda some: texts.extend(some) or encode(some))
    return texts


@pytest.fixture
def announced():
    calls = []

    def listen(place_ids, track_ids, **details):
        calls.append((place_ids, track_ids != []))

    predictions_changed.connect(listen)
    yield calls
    predictions_changed.disconnect(listen)


def run():
    suggest_place_tags.function(Progress())


def suggested(place):
    ids = Prediction.objects.get(place=place).predicted
    return set(Tag.objects.filter(pk__in=ids).values_list("name", flat=True))


def test_places_get_fitting_tags_without_any_labels():
    expected = {
        make_place("Burg Falkenstein", kind="castle", year=1200): {"Ancient", "Strong"},
        make_place("St Olave", description="A small parish church."): {"Spiritual", "Calm"},
        make_place("Wonderland", kind="theme_park"): {"Bouncy", "Colorful"},
        make_place("Block C", style="Brutalist", year=1972): {"Modern", "Heavy"},
        make_place("Hyde Park"): {"Serene", "Calm"},
    }
    run()
    for place, words in expected.items():
        assert words <= suggested(place)
        assert 4 <= len(suggested(place)) <= 6


def test_a_name_that_says_nothing_gets_no_tags():
    place = make_place("Xyzzy")
    run()
    assert suggested(place) == set()


def test_suggestions_agree_with_the_landmarks_tags_far_above_chance(sample_data):
    with (sample_data / "places/landmarks.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    fields = ["name", "kind", "style", "year", "description"]
    places = [make_place(**{field: row[field] for field in fields}) for row in rows]
    run()
    pairs = [(suggested(p), row["tags"].split(";")) for p, row in zip(places, rows, strict=True)]
    found = sum(len(ours.intersection(theirs)) for ours, theirs in pairs)
    assert found / sum(len(theirs) for _, theirs in pairs) > 0.5  # Chance is a fifth.


def test_other_untagged_places_change_nothing():
    place = make_place("Old Mill", description="A watermill in a quiet valley.")
    run()
    alone = list(place.predictions.values())
    for number in range(30):
        make_place(f"Club {number}", kind="nightclub", year=1990 + number)
    run()
    assert list(place.predictions.values()) == alone


def test_a_curators_decisions_carry_over_to_similar_places_only():
    for name in ("Eltz", "Stirling", "Bran"):
        decide(make_place(f"{name} Castle", kind="castle"), "Thrilling", rejected="Dark")
    castle, garden = make_place("Conwy Castle", kind="castle"), make_place("Kew", kind="garden")
    run()
    assert suggested(castle) & {"Thrilling", "Dark"} == {"Thrilling"}
    assert "Thrilling" not in suggested(garden)


def test_votes_teach_too():
    for name in ("Prado", "Uffizi", "Albertina", "Tate", "Belvedere", "Städel"):
        museum = make_place(name, kind="museum")
        for _ in range(5):
            judge(museum, "Thrilling", offered="Thrilling Calm")
    other = make_place("Louvre", kind="museum")
    run()
    assert suggested(other) & {"Thrilling", "Calm"} == {"Thrilling"}


def test_two_taggers_who_disagree_teach_too_little_to_strip_a_place():
    places = [make_place("Burg Eltz", kind="castle"), make_place("Hyde Park"), make_place("Tate")]
    run()
    before = list(map(suggested, places))
    for place in places:
        judge(place, "Bouncy Cold")
        judge(place, "Agitated Modern")
    run()
    for place, words in zip(places, before, strict=True):
        assert len(words - {entry.tag.name for entry in profile_of(place)}) <= 1


def test_a_new_word_is_learnt_even_with_no_example_against_it():
    Tag.objects.create(name="Maritime")
    for name in ("Fastnet", "Eddystone", "Cordouan"):
        make_place(f"{name} Lighthouse", "Maritime", kind="lighthouse")
    near, far = make_place("Hook Lighthouse", kind="lighthouse"), make_place("Melk Abbey")
    run()
    assert "Maritime" in suggested(near)
    assert "Maritime" not in suggested(far)


def test_nothing_is_learnt_from_the_demo():
    castle = make_place("Conwy Castle", kind="castle")
    run()
    before = list(castle.predictions.values())
    make_place("Eltz Castle", "Bouncy", kind="castle", is_demo=True)
    decide(make_place("Bran Castle", kind="castle"), "Bouncy", source=Decision.Source.DEMO)
    run()
    assert list(castle.predictions.values()) == before


def test_places_of_mourning_stay_sad_however_bouncy_their_like_were_called():
    for number in range(10):
        for kind in ("park", "memorial", "cemetery", "garden"):
            place = make_place(f"{kind} {number}", kind=kind)
            decide(place, "Bouncy Energetic Animated Bright Warm Open", rejected="Sad")
    park = make_place("Hyde Park", kind="park")
    places = [
        make_place("Garden of Remembrance", kind="park"),
        make_place("Waldfriedhof"),
        make_place("Cimitero delle Porte Sante", kind="garden"),
        make_place("Neue Wache", kind="memorial"),
    ]
    run()
    assert "Bouncy" in suggested(park)
    for place in places:
        assert suggested(place) & {"Sad", "Bouncy", "Energetic"} == {"Sad"}


def test_no_suggestion_opposes_another_or_a_curators_tag():
    Tag.objects.get(name="Strong").opposites.add(Tag.objects.get(name="Heavy"))
    castle, lake = make_place(kind="fortress", name="Fort"), make_place("Lake Bled", "Agitated")
    run()
    assert len(suggested(castle) & {"Strong", "Heavy"}) == 1
    assert not suggested(lake) & {"Calm", "Serene"}


def test_retired_words_are_not_suggested_even_if_all_are():
    place = make_place("Old Cemetery")
    Tag.objects.filter(name="Sad").update(is_retired=True)
    run()
    assert suggested(place) & {"Sad", "Melancholic"} == {"Melancholic"}
    Tag.objects.update(is_retired=True)
    run()
    assert suggested(place) == set()


def test_only_what_changed_is_encoded_written_and_announced(
    encoded, announced, django_assert_max_num_queries
):
    edited, other = make_place("Old Church"), make_place("Old Castle")
    run()
    assert announced == [([edited.pk, other.pk], False)]
    encoded.clear()
    announced.clear()

    with django_assert_max_num_queries(15) as queries:
        run()
    assert all(query["sql"].startswith("SELECT") for query in queries)

    Place.objects.filter(pk=edited.pk).update(name="Old Market")
    run()
    assert encoded == ["old market"]
    assert announced == [([edited.pk], False)]
    assert TextVector.objects.count() == len(sensitivity.examples()) + 2


def test_many_changed_places_are_announced_as_all(announced):
    Place.objects.bulk_create(Place(name="Castle") for _ in range(60))
    run()
    assert announced == [(None, False)]


def test_a_place_deleted_during_the_run_is_passed_over(text_model, monkeypatch):
    gone, kept = make_place("Old Church"), make_place("Old Castle")

    encode = text_model.encode

    def delete_and_encode(texts):
        if "old church" in texts:
            gone.delete()
        return encode(texts)

    monkeypatch.setattr(text_model, "encode", delete_and_encode)
    run()
    assert Prediction.objects.get().place == kept


def test_an_empty_site_needs_no_model(encoded):
    run()
    assert encoded == []


def test_changes_to_places_and_their_labels_share_one_job():
    jobs = Job.objects.filter(kind=suggest_place_tags.name)
    report(Decision, [Decision(**about(make_track()))], Write.UPDATE)
    assert not jobs.exists()
    report(Decision, [Decision(**about(make_place()))], Write.UPDATE)
    job = jobs.get()
    assert job.due_at > job.created_at
    job.delete()
    places_changed.send(Place, place_ids=None)
    places_changed.send(Place, place_ids=[1])
    assert jobs.count() == 1


def test_a_palaces_year_tells_it_from_others():
    old, rococo = (make_place("Palace", kind="palace", year=year) for year in (1550, 1760))
    run()
    assert "Serene" in suggested(old) - suggested(rococo)
    assert "Lightweight" in suggested(rococo) - suggested(old)


def test_a_change_of_strength_alone_is_announced(announced):
    place = make_place("Old Castle", kind="castle", year=1100)
    run()
    before = suggested(place)
    Place.objects.update(year=1120)
    run()
    assert suggested(place) == before
    assert announced == [([place.pk], False)] * 2


def test_the_vectors_of_another_model_are_replaced():
    TextVector.objects.create(key="a" * 32, vector=b"\1\2")
    make_place("Old Castle")
    run()
    assert not TextVector.objects.filter(key="a" * 32).exists()
