import pytest

from apps.catalog.models import Musician, Place, Track
from apps.core.changes import gathered
from apps.curation.jobs import merges
from apps.curation.merges.relations import repoint
from apps.curation.models import Edit
from apps.imports.tracks.importer import update_tracks
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.knowledge.models import AddedFact, Link
from apps.recommendations.models import Rule, StaleMark
from apps.tagging.models import Tag
from apps.tagging.words import Vocabulary, tag_names
from tests.curation.review.pages import act, admin_url, words
from tests.factories import decide, judge, make_place, make_track, predict, run_jobs, tag_ids

pytestmark = pytest.mark.django_db


def merge(client, survivor, *others):
    page = act(client, "merge_selected", [survivor, *others], asked="yes", survivor=survivor.pk)
    assert "They are now one" in page.text
    survivor.refresh_from_db()


def tags(names):
    return [Tag.objects.get(name=name) for name in names.split()]


def test_merged_musicians_keep_credits_facts_links_and_rules(curator):
    both, theirs = make_track("Both", composer="Bach"), make_track("Theirs", performer="JSB")
    bach, other = Musician.objects.all()
    both.credits.create(musician=other, role="composer")
    Musician.objects.filter(pk=other.pk).update(description="Cantor", iri="http://x/Bach")
    AddedFact.objects.create(musician=other, place=make_place())
    Link.objects.create(musician=bach, subject="musician")
    Link.objects.create(musician=other, subject="musician", decision="chosen")
    Rule.objects.create(kind="ban", musician=other, reason="Too often")
    StaleMark.objects.all().delete()

    assert "JSB (2 tracks, http://x/Bach)" in act(curator, "merge_selected", [bach, other]).text
    merge(curator, bach, other)
    assert (both.credits.count(), theirs.musician_names) == (1, ["Bach"])
    assert (bach.description, bach.iri) == ("Cantor", "http://x/Bach")
    assert (bach.added_facts.count(), bach.rules.count()) == (1, 1)
    assert bach.links.get().decision == "chosen"
    assert StaleMark.objects.exists()
    assert ["Merged into", "", "Bach"] in Edit.objects.get(item_id=other.pk).lines


def test_an_import_finds_the_survivor_of_two_merges_by_any_name(curator):
    for name in ("A", "B", "C"):
        make_track(name, composer=name)
    first, second, third = Musician.objects.all()
    Musician.objects.filter(pk=third.pk).update(name="Renamed")
    merge(curator, second, third)
    merge(curator, first, second)
    update_tracks("t.csv", b"file,artist\nA.mp3,b\nB.mp3,C\nC.mp3,Renamed", Progress())
    assert Musician.objects.get() == first
    assert Track.objects.filter(credits__role="performer").count() == 3


def test_merged_tags_keep_votes_decisions_and_predictions(curator):
    calm, serene = tags("Calm Serene")
    voted, listed, refused, predicted = map(make_track, "ABCD")
    judge(voted, "Calm"), judge(voted, "Serene", offered="Serene Sad")
    decide(listed, "Serene", rejected="Calm Sad")
    decide(refused, rejected="Serene"), predict(refused, "Calm")
    prediction = predict(predicted, "Serene")
    merge(curator, calm, serene)
    assert [words(t) for t in (voted, listed, refused, predicted)] == ["Calm", "Calm", "", "Calm"]
    prediction.refresh_from_db()
    assert prediction.probabilities == {str(calm.pk): 0.9}
    assert Vocabulary()("serene; Calm") == {calm.pk}


def test_merged_tags_keep_opposites_translations_and_rules(curator):
    calm, serene, dark = tags("Calm Serene Dark")
    serene.opposites.add(dark, calm)
    calm.translations.create(language="de", name="Ruhig")
    serene.translations.create(language="de", name="Heiter")
    serene.translations.create(language="fr", name="Serein")
    Rule.objects.create(kind="ban", tag=serene, reason="Dull")
    merge(curator, calm, serene)
    assert list(calm.opposites.all()) == tags("Agitated Dark")
    assert list(dark.opposites.all()) == [calm]
    assert [word.name for word in calm.translations.all()] == ["Ruhig", "Serein"]
    assert calm.rules.count() == 1
    assert "Heiter" in str(Edit.objects.get(item_id=serene.pk).lines)
    assert "Serene" in curator.get(admin_url(calm, "change", calm.pk)).text


def test_a_merge_needs_two_and_a_survivor_among_them(curator):
    calm, serene, dark = tags("Calm Serene Dark")
    assert "Select from 2" in act(curator, "merge_selected", [calm]).text
    act(curator, "merge_selected", [calm, serene], asked="yes", survivor=dark.pk)
    assert Tag.objects.count() == 24


def test_each_tag_takes_the_most_wanted_language_that_it_has():
    (calm,) = tags("Calm")
    for language, name in [("de", "Ruhig"), ("pt", "Calmo"), ("pt_BR", "Tranquilo")]:
        calm.translations.create(language=language, name=name)
    expected = {
        "de": "Ruhig",
        "de-AT": "Ruhig",
        "pt-BR,pt;q=0.9": "Tranquilo",
        "pt-PT": "Calmo",
        "fi, pt;q=0.2, de;q=0.5": "Ruhig",
        "fr, de;q=0.5": "Calme",
        "en-US,de;q=0.5": "Calm",
        "de;q=0": "Calm",
        "": "Calm",
        ";;nonsense": "Calm",
    }
    assert {header: tag_names(header)[calm.pk] for header in expected} == expected
    assert tag_names("de")[tag_ids("Sad")[0]] == "Traurig"
    assert tag_names("pt")[tag_ids("Sad")[0]] == "Sad"


def test_the_survey_offers_words_in_the_taggers_language(client):
    make_place()
    Tag.objects.get(name="Calm").translations.create(language="de", name="Friedvoll")
    page = client.get("/tag/", headers={"Accept-Language": "de-DE"}).text
    assert ("Friedvoll" in page, "Ruhig" in page, "Traurig" in page) == (True, False, True)


@pytest.mark.parametrize("model", [Musician, Place, Tag])
def test_a_large_merge_is_a_job_that_is_safe_to_run_twice(curator, monkeypatch, model):
    monkeypatch.setattr(merges, "MOVED_AT_ONCE", 0)
    monkeypatch.setattr(merges, "SEARCHED_AT_ONCE", 0)
    for name in "AB":
        make_track(name, composer=name), judge(make_place(name), "Calm")
    kept, gone = pair = list(model.objects.all()[:2])
    for _ in range(2):
        page = act(curator, "merge_selected", pair, asked="yes", survivor=kept.pk)
    assert "The merge has started" in page.text
    assert model.objects.filter(pk=gone.pk).exists()

    run_jobs(merges.merge_items)
    job = Job.objects.get(kind="merge_items")
    assert list(model.objects.filter(pk__in=[kept.pk, gone.pk])) == [kept]
    assert admin_url(kept, "change", kept.pk) in curator.get(admin_url(job, "change", job.pk)).text
    merges.merge_items.enqueue(**job.arguments)
    run_jobs(merges.merge_items)
    assert "merged or deleted meanwhile" in Job.objects.filter(kind="merge_items")[0].failure


def test_a_few_clashing_rows_do_not_make_the_others_move_singly(django_assert_max_num_queries):
    tracks = [make_track(str(number), composer="JSB") for number in range(128)]
    other, bach = Musician.objects.get(), Musician.objects.create(name="Bach")
    tracks[77].credits.create(musician=bach, role="composer")
    with django_assert_max_num_queries(2 * len(tracks)), gathered():
        repoint(other, bach)
    assert (bach.credits.count(), other.credits.count()) == (len(tracks), 0)
