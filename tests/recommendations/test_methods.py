import io
import json
import random
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from apps.catalog import lookup
from apps.catalog.models import Musician, Place, Sound, Track
from apps.catalog.signals import places_changed
from apps.core.changes import report
from apps.jobs.kinds import all_kinds
from apps.jobs.models import Job, Queue
from apps.jobs.progress import Progress
from apps.knowledge.sources import import_file
from apps.recommendations import jobs, rankings
from apps.recommendations.models import Method, Ranking, StaleMark
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import recommend
from apps.tagging import decisions
from apps.tagging.models import Tag
from tests.factories import make_place, make_track, predict, run_jobs, tag_ids

pytestmark = pytest.mark.django_db

FACTS = """
@prefix o: <http://dbpedia.org/ontology/> . @prefix : <http://dbpedia.org/resource/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Leipzig a o:City ; rdfs:label "Leipzig"@en .
:Johann_Sebastian_Bach a o:MusicalArtist ; rdfs:label "Johann Sebastian Bach"@en ;
    o:deathPlace :Leipzig .
"""
BACH = "Johann Sebastian Bach"


@pytest.fixture
def church(tmp_path):
    (tmp_path / "facts.ttl").write_text(FACTS)
    import_file(tmp_path / "facts.ttl", Progress())
    predict(make_track("Air", BACH, "Quartet", tags="Calm", genre="Classical"), "Dark")
    predict(make_track("Hymn", tags="Calm Spiritual", genre="Folk"), "Dark Calm")
    predict(make_track("Blue", genre="Jazz"), "Spiritual Calm")
    predict(make_track("Riff", tags="Heavy", genre="Rock"), "Heavy")
    place = make_place(city="Leipzig", tags="Calm Spiritual")
    rank()
    return place


def rank():
    call_command("rank", "--all")


def titles(place, method=Method.CURATED, **options):
    return [result.track.title for result in recommend(place, method, **options).results]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (Method.KNOWLEDGE, ["Air"]),
        (Method.TAG, ["Hymn", "Air"]),
        (Method.AUTO_TAG, ["Blue", "Hymn"]),
        (Method.CURATED, ["Hymn", "Blue", "Air"]),
    ],
)
def test_each_method_uses_its_own_evidence(church, method, expected):
    assert titles(church, method) == expected


def test_combined_adds_the_points_of_knowledge_and_predicted_tags(church):
    scores = {r.track.title: r.score for r in recommend(church, Method.COMBINED).results}
    assert scores == {"Air": 1, "Blue": 1, "Hymn": 0.5}


def test_reasons_are_plain_words_with_the_rarest_tag_first(church):
    hymn, _, air = (result.reasons for result in recommend(church).results)
    assert hymn == ["The music feels spiritual and calm, like the place itself."]
    assert air == [f"{BACH} died in Leipzig.", "The calm sound suits this place."]


def test_genres_filter_any_method(church):
    assert titles(church, options=RankingOptions(lookup.genres("jazz, ROCK"))) == ["Blue"]
    assert (
        "No Rock track" in recommend(church, options=RankingOptions(lookup.genres("Rock"))).missing
    )


def test_the_genre_method_is_a_seeded_shuffle(church):
    def order(seed):
        return tuple(
            titles(
                church,
                Method.GENRE,
                options=RankingOptions(lookup.genres("Jazz,Rock,Folk"), seed=seed),
            )
        )

    assert sorted(order(1)) == ["Blue", "Hymn", "Riff"]
    assert order(1) == order(1)
    assert len({order(seed) for seed in range(10)}) > 1


def test_a_local_dance_act_does_not_play_at_a_memorial(church):
    make_track("Gigue", BACH, tags="Bouncy Sad Dark")
    memorial = make_place("Memorial", city="Leipzig", tags="Sad Dark")
    carnival = make_place("Carnival", city="Leipzig", tags="Sad Dark Bouncy")
    rank()
    assert titles(memorial)
    assert "Gigue" not in titles(memorial)
    assert titles(carnival)[0] == "Gigue"


def test_one_musician_does_not_fill_the_list(church):
    for number in range(30):
        make_track(f"Fugue {number}", BACH, tags="Calm Spiritual")
        make_track(f"Song {number}", f"Singer {number}", tags="Calm")
    rank()
    by_bach = [BACH in r.track.musician_names for r in recommend(church, limit=35).results]
    assert {sum(by_bach[start : start + 10]) for start in range(26)} == {2}
    assert titles(church, limit=35)[:10] == titles(church)


def test_a_place_with_no_tags_and_no_links_says_what_is_missing(church):
    bare = make_place("Bare")
    rank()
    answer = recommend(bare)
    assert answer.results == []
    assert "no tags" in answer.missing
    assert "city" in answer.missing


def test_an_empty_catalogue_says_so():
    assert "no music yet" in recommend(make_place()).missing


def test_speech_is_never_recommended(church):
    Track.objects.filter(title="Air").update(sound=Sound.SPEECH)
    rank()
    assert "Air" not in titles(church)


def test_a_deleted_track_leaves_at_once(church):
    Track.objects.filter(title="Hymn").delete()
    assert titles(church, limit=2) == ["Blue", "Air"]


def test_import_order_never_changes_a_result(church):
    words = [tag.name for tag in Tag.objects.all()][:6]
    chance = random.Random(0)
    specs = [
        (f"T{n}", chance.choice([BACH, "A", "B"]), " ".join(chance.sample(words, 2)))
        for n in range(30)
    ]

    def results():
        Track.objects.all().delete()
        Musician.objects.all().delete()
        chance.shuffle(specs)
        for title, composer, tags in specs:
            predict(make_track(title, composer, tags=tags), tags)
        rank()
        answers = (recommend(church, method).results for method in Method)
        return [[(r.track.title, r.score, r.reasons) for r in answer] for answer in answers]

    assert results() == results()


def test_editing_one_place_recomputes_only_that_place(church):
    make_place("Other", tags="Heavy")
    rank()
    Job.objects.all().delete()
    decisions.decide(church, {*tag_ids("Heavy")}, {*tag_ids("Calm Spiritual")})
    assert titles(church) == ["Hymn", "Blue", "Air"]
    run_jobs(jobs.rank)
    assert titles(church) == ["Riff"]
    assert Job.objects.get(kind=jobs.rank_edits.name).counts == {"ranked": 1}


def test_a_refresh_ranks_an_edited_place_once(church, monkeypatch):
    monkeypatch.setattr(jobs, "BATCH", 1)
    make_place("Other", tags="Heavy")
    places_changed.send(Place, place_ids=[church.pk])
    rank()
    assert Job.objects.first().counts == {"ranked": 2}


def test_changes_to_tracks_are_gathered_into_one_refresh(church, monkeypatch):
    Job.objects.all().delete()
    start = timezone.now()
    for number in range(100):  # One by one, over more than three minutes.
        monkeypatch.setattr(timezone, "now", lambda n=number: start + timedelta(seconds=2 * n))
        make_track(f"New {number}", tags="Calm Spiritual" * (number < 20))
        report(Track)
        assert Job.objects.get(kind=jobs.rank.name).due_at > timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(hours=1))
    report(Track)
    job = Job.objects.get(kind=jobs.rank.name)
    assert job.due_at == job.created_at + timedelta(minutes=5)
    run_jobs(jobs.rank)
    assert len(titles(church)) == 10
    assert not jobs.is_stale(church)


def test_a_change_made_during_ranking_is_not_lost(church, monkeypatch):
    compute = rankings.compute_rankings

    def compute_then_edit(places):
        computed = compute(places)
        monkeypatch.undo()
        decisions.decide(church, {*tag_ids("Heavy")}, {*tag_ids("Calm Spiritual")})
        return computed

    monkeypatch.setattr(rankings, "compute_rankings", compute_then_edit)
    rank()
    assert titles(church) == ["Riff"]


def test_an_edit_is_ranked_during_a_refresh_whose_older_ranking_is_dropped(church, monkeypatch):
    compute = rankings.compute_rankings

    def compute_then_edit(places):
        computed = compute(places)
        monkeypatch.undo()
        decisions.decide(church, {*tag_ids("Heavy")}, {*tag_ids("Calm Spiritual")})
        run_jobs(jobs.rank_edits)
        assert titles(church) == ["Riff"]
        return computed

    monkeypatch.setattr(rankings, "compute_rankings", compute_then_edit)
    rank()
    assert titles(church) == ["Riff"]
    assert not jobs.is_stale(church)


def test_no_other_job_shares_the_queue_of_edits():
    assert [kind for kind in all_kinds().values() if kind.queue == Queue.EDITS] == [jobs.rank_edits]


def test_a_place_deleted_before_its_turn_is_passed_over(church):
    places_changed.send(Place, place_ids=[church.pk])
    Place.objects.all().delete()
    run_jobs(jobs.rank)
    assert not Ranking.objects.exists()
    assert not StaleMark.objects.exists()


def test_the_command_answers_with_the_latest_data(church):
    decisions.decide(church, {*tag_ids("Heavy")}, {*tag_ids("Calm Spiritual")})
    output = io.StringIO()
    call_command("recommend", "old church", "--json", "--method=tag", stdout=output)
    (result,) = json.loads(output.getvalue())["results"]
    assert list(result) == ["track_id", "title", "musicians", "score", "reasons"]
    assert (result["title"], result["reasons"]) == (
        "Riff",
        ["The music feels weighty, like the place itself."],
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Old Curch"], "no place “Old Curch”. Did you mean “Old Church”"),
        (["Old Church", "--genres=Polka"], "no genre “Polka”"),
        (["Old Church", "--limit=0"], "at least 1"),
    ],
)
def test_the_command_names_the_cause_of_a_refusal(church, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("recommend", *arguments)
