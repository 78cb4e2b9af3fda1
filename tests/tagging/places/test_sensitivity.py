import huggingface_hub
import pytest
from django.core.management import call_command

from apps.catalog.models import Place
from apps.catalog.signals import places_changed
from apps.curation import attention
from apps.jobs.models import Job, Status
from apps.jobs.progress import Progress
from apps.recommendations.jobs import rank, rank_edits
from apps.recommendations.models import StaleMark
from apps.tagging.jobs import suggest_place_tags
from apps.tagging.models import Tag
from apps.tagging.places import encoder
from apps.tagging.receivers import after_migrations
from benchmarks.place_tags import TUNING, confusion, overlaps, read
from tests.factories import run_jobs

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("text_model")]

# No word of the list is in it.
UNLISTED = "Na tej polanie żołnierze zabili wszystkich mieszkańców wsi."


def add(name, **fields):
    place = Place.objects.create(name=name, **fields)
    places_changed.send(Place, place_ids=[place.pk])
    return place


def suggestion(place):
    place.refresh_from_db()
    return place.suggested_sensitivity


def suggest():
    suggest_place_tags.function(Progress())


@pytest.fixture
def downloads(settings, tmp_path, monkeypatch):
    """The model is missing, and each attempt to fetch it fails."""
    attempts = []

    def refuse(*args, **kwargs):
        attempts.append(args)
        raise ConnectionError("no route")

    settings.MODEL_DIR = tmp_path
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return attempts


@pytest.mark.once
def test_a_site_gets_much_the_same_tags_in_any_language(sample_data):
    french, chinese, other = overlaps(read(sample_data / "places/unesco-languages.csv")[::6])
    assert french >= 0.75
    assert chinese >= 0.68
    assert other <= 0.4


@pytest.mark.once
def test_the_sample_places_of_remembrance_and_worship_are_found(sample_data):
    counts = confusion(read(sample_data / "places/sensitive.csv"))
    assert counts["remembrance", "remembrance"] >= 28
    assert counts["worship", "worship"] >= 9
    assert counts["none", "none"] >= 28


@pytest.mark.once
def test_the_places_used_for_tuning_stay_right():
    counts = confusion(read(TUNING))
    assert counts["remembrance", "remembrance"] >= 194
    assert counts["worship", "worship"] >= 52
    assert counts["none", "none"] >= 134


def test_one_grave_sentence_at_the_end_of_a_long_text_is_found_and_quoted():
    pleasant = "Wide lawns slope down to a boating pond, and families come for picnics. " * 12
    place = add("Sunny Meadows", kind="park", description=pleasant + UNLISTED)
    suggest()
    assert (suggestion(place), place.sensitivity_cues) == ("remembrance", [UNLISTED])
    assert Tag.objects.get(name="Sad").pk in place.predictions.get().predicted


def test_the_graphs_types_count_as_kinds():
    place = add("Vught", graph_types="museum, nazi concentration camp")
    suggest()
    assert suggestion(place) == "remembrance"


def test_a_place_is_checked_as_it_is_ranked_while_the_suggestions_still_wait():
    place = add("Polana", description=UNLISTED)
    run_jobs(rank)
    assert suggestion(place) == "remembrance"
    assert Job.objects.get(kind=suggest_place_tags.name).status == Status.QUEUED


def test_a_new_description_is_checked_again_and_another_edit_is_not():
    place = add("Polana", description="A clearing with picnic tables.")
    run_jobs(rank)
    Place.objects.update(city="Kielce")
    places_changed.send(Place, place_ids=None)
    assert suggestion(place) == "none"

    Place.objects.update(description=UNLISTED)
    places_changed.send(Place, place_ids=None)
    assert suggestion(place) == ""
    call_command("recommend", "Polana")
    assert suggestion(place) == "remembrance"


def test_only_the_text_model_lifts_remembrance_from_a_place_that_is_edited(settings, tmp_path):
    def describe(text):
        Place.objects.update(description=text)
        places_changed.send(Place, place_ids=[place.pk])
        assert suggestion(place) == "remembrance"
        run_jobs(rank)
        return suggestion(place)

    place, installed = add("Polana", description=UNLISTED), settings.MODEL_DIR
    run_jobs(rank)
    settings.MODEL_DIR = tmp_path
    assert describe(f"{UNLISTED} Wstęp wolny.") == "remembrance"
    settings.MODEL_DIR = installed
    assert describe("A clearing with picnic tables.") == "none"


def test_a_verdict_on_a_text_that_changed_meanwhile_is_dropped(text_model, monkeypatch):
    place, encode = add("Polana"), text_model.encode

    def edit_and_encode(texts):
        Place.objects.update(description=UNLISTED)
        return encode(texts)

    monkeypatch.setattr(text_model, "encode", edit_and_encode)
    suggest()
    assert suggestion(place) == ""


def test_the_word_list_decides_alone_until_the_model_comes(settings, request):
    installed = settings.MODEL_DIR
    downloads = request.getfixturevalue("downloads")
    listed, unlisted = add("Waldfriedhof"), add("Polana", description=UNLISTED)
    run_jobs(rank)
    assert (suggestion(listed), suggestion(unlisted)) == ("remembrance", "none")
    assert attention.checked_by_words().count() == 2
    assert not downloads

    settings.MODEL_DIR = installed
    suggest()
    assert suggestion(unlisted) == "remembrance"
    assert not attention.checked_by_words()
    assert StaleMark.objects.filter(place_id=unlisted.pk).exists()


def test_a_failed_download_leaves_no_place_unchecked(downloads):
    place = add("Waldfriedhof")
    run_jobs(suggest_place_tags)
    assert Job.objects.get(kind=suggest_place_tags.name).status == Status.FAILED
    assert suggestion(place) == "remembrance"


def test_a_damaged_model_does_not_stop_the_ranking(settings, tmp_path):
    settings.MODEL_DIR = tmp_path
    (tmp_path / encoder.FOLDER).mkdir()
    for name in encoder.FILES:
        (tmp_path / encoder.FOLDER / name).write_text("junk")
    place = add("Waldfriedhof")
    run_jobs(rank)
    assert suggestion(place) == "remembrance"
    assert "damaged" in Job.objects.get(kind=rank_edits.name).notes[0]


def test_the_demo_alone_downloads_nothing(downloads):
    place = add("Old Cemetery", is_demo=True)
    suggest()
    assert suggestion(place) == "remembrance"
    assert not downloads


def test_an_upgrade_checks_by_the_word_list_and_asks_for_the_model(downloads):
    place = Place.objects.create(name="Waldfriedhof")
    after_migrations()
    assert suggestion(place) == "remembrance"
    assert {suggest_place_tags.name, rank_edits.name} <= {job.kind for job in Job.objects.all()}
    assert not downloads


def test_a_place_that_was_not_understood_is_listed_until_it_is_described():
    place = add("Objekt 17", kind="Sonstiges", year=1200, description="TODO")
    add("Old Castle")
    run_jobs()
    assert list(attention.not_understood()) == [place]
    assert not attention.without_tags()

    Place.objects.filter(pk=place.pk).update(description="Ein stiller Garten mit Teich.")
    places_changed.send(Place, place_ids=[place.pk])
    run_jobs()
    assert not attention.not_understood()


def test_a_few_decisions_teach_the_places_that_are_like_them():
    for name in ("Auf der Höhe", "Am Anger", "Beim Wirt"):
        add(name, kind="Marterl", sensitivity="worship")
    alike, other = add("An der Linde", kind="Marterl"), add("Am Bach", kind="Spielplatz")
    run_jobs(rank)
    assert (suggestion(alike), suggestion(other)) == ("worship", "none")
    assert "like Am Anger" in alike.sensitivity_cues


def test_a_few_castles_do_not_make_hundreds_places_of_remembrance():
    for name in ("Colditz", "Hartheim", "Wewelsburg"):
        add(f"{name} Castle", kind="castle", sensitivity="remembrance")
    Place.objects.bulk_create(Place(name="Hill Castle", kind="castle") for _ in range(200))
    suggest()
    assert Place.objects.with_sensitivity("remembrance").count() == 3


def test_false_alarms_are_unlearnt_but_not_below_the_word_list_nor_for_a_graver_text():
    story = "Im Erbfolgekrieg von französischen Truppen gesprengt."
    ruin = add("Burg Vier", kind="Ruine", description=story)
    suggest()
    assert suggestion(ruin) == "remembrance"

    for number in range(6):
        add(f"Burg {number}", kind="Ruine", description=story, sensitivity="none")
        add(f"Friedhof {number}", kind="Friedhof", sensitivity="none")
    graver = add("Burg Acht", kind="Ruine", description=f"{story} {UNLISTED}")
    listed = add("Friedhof Neun", kind="Friedhof")
    suggest()
    assert [*map(suggestion, (ruin, graver, listed))] == ["none", "remembrance", "remembrance"]
