from dataclasses import dataclass, field

import pytest

from apps.catalog.models import Musician, Picture, Place, Track
from apps.catalog.signals import tracks_changed
from apps.demo import contents, jobs
from apps.demo.jobs import load_demo
from apps.demo.lifecycle import demo_is_present, remove_demo, request_demo
from apps.demo.models import Demo
from apps.guides.models import Walk
from apps.jobs.models import Job, Status
from apps.jobs.progress import Progress
from apps.knowledge.models import AddedFact, Fact, Link, Source
from apps.recommendations.jobs import rank
from apps.recommendations.models import Rule
from apps.recommendations.results import recommend
from apps.tagging.agreement import Basis
from apps.tagging.models import Judgement
from apps.tagging.profiles import profile_of
from tests.factories import decide, judge, make_place, make_track, predict, run_jobs, write_tune

pytestmark = pytest.mark.django_db

PIECES = contents.pieces()[:6]
WHOLE = {"walks removed": 2, "places removed": 25, "tracks removed": 6, "musicians removed": 5}


@dataclass
class Studio:
    """Writes a short tune for each piece, after whatever is due to happen at that clip."""

    clips: int = 0
    before: dict = field(default_factory=dict)

    def write_clip(self, piece, font, path):
        self.clips += 1
        self.before.get(self.clips, lambda: None)()
        write_tune(path, seed=PIECES.index(piece), seconds=1)


@pytest.fixture(autouse=True)
def few_pieces(synthesis, monkeypatch):
    monkeypatch.setattr(contents, "pieces", lambda: PIECES)
    monkeypatch.setattr(jobs, "BATCH_SIZE", 2)


@pytest.fixture
def studio(synthesis, monkeypatch):
    studio = Studio()
    monkeypatch.setattr(synthesis, "write_clip", studio.write_clip)
    return studio


@pytest.fixture
def demo(studio):
    load()


def load():
    line = request_demo()
    run_jobs(load_demo)
    return line


def stored_files(settings):
    return {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


def kill():
    raise KeyboardInterrupt


@pytest.mark.once
def test_the_demo_has_playable_model_labelled_music_and_knows_bachs_church():
    assert "loading" in load()
    run_jobs(rank)

    for track in Track.objects.all():
        assert (track.is_demo, track.is_synthesised, track.is_cleared) == (True, True, True)
        assert 30 <= track.duration_s <= 45
        assert track.playable_audio.size > 50_000
    for item in [*Place.objects.all(), *Track.objects.all()]:
        assert {tag.basis for tag in profile_of(item)} == {Basis.DEMO}
    (first,) = recommend(Place.objects.get(name="St. Thomas Church"), "knowledge", limit=1).results
    assert first.track.musician_names == ["Johann Sebastian Bach"]


def test_one_memorial_is_silent_and_another_plays_an_approved_list(demo):
    silent, approved = Place.objects.with_sensitivity("remembrance")
    assert recommend(silent).hold == "silence"
    assert recommend(approved).is_approved
    assert not {"places kept", "tracks kept"} & remove_demo().keys()


def test_places_come_first_and_then_each_batch_of_tracks_is_announced(studio):
    seen = []

    def look(**details):
        seen.append((Place.objects.count(), Source.objects.count(), Track.objects.count()))

    studio.before[1] = look
    tracks_changed.connect(look)
    load()
    tracks_changed.disconnect(look)
    assert sorted(set(seen)) == [(25, 1, 0), (25, 1, 2), (25, 1, 4), (25, 1, 6)]


def test_it_loads_once(demo, studio):
    Place.objects.first().delete()
    assert "is loaded" in load()
    load_demo.function(Progress())
    assert (Place.objects.count(), studio.clips) == (24, 6)


@pytest.mark.parametrize("make", [make_place, make_track, lambda: Source.objects.create(name="A")])
def test_it_loads_only_into_an_empty_site(make):
    make()
    assert "empty site" in request_demo()
    assert not Job.objects.filter(kind=load_demo.name).exists()
    assert not demo_is_present()


def test_a_site_filled_since_the_request_is_left_alone():
    request_demo()
    own = make_place()
    run_jobs(load_demo)
    assert Job.objects.get(kind=load_demo.name).status == Status.FAILED
    assert Place.objects.get() == own
    assert not demo_is_present()


def test_without_its_libraries_it_says_what_to_install_and_writes_nothing(monkeypatch):
    monkeypatch.setattr(jobs, "find_spec", lambda name: None)
    assert 'pip install ".[demo]"' in request_demo()
    assert not Demo.objects.exists()
    assert not Job.objects.filter(kind=load_demo.name).exists()


def test_a_killed_run_resumes_without_bringing_back_a_deleted_track(studio):
    studio.before[4] = kill
    with pytest.raises(KeyboardInterrupt):
        load()
    Track.objects.first().delete()
    load()
    assert (Place.objects.count(), Track.objects.count(), studio.clips) == (25, 5, 8)
    assert Demo.objects.get().stage == Demo.Stage.LOADED


def test_a_musician_imported_meanwhile_is_credited_and_kept(studio):
    studio.before[1] = lambda: Musician.objects.create(name="Johann Sebastian Bach")
    load()
    assert Musician.objects.get(name="Johann Sebastian Bach").tracks.count() == 2
    remove_demo()
    assert Musician.objects.get().name == "Johann Sebastian Bach"


def test_removal_leaves_nothing_and_is_for_good(demo, settings):
    run_jobs(rank)
    predict(Place.objects.first(), "Calm")
    judge(Track.objects.first(), "Calm", source=Judgement.Source.SURVEY)
    assert demo_is_present()

    assert remove_demo() == WHOLE

    assert "removed" in load()
    assert not demo_is_present()
    assert not any(model.objects.exists() for model in (Place, Track, Musician, Source, Fact))
    assert not stored_files(settings)
    assert not remove_demo()


@pytest.mark.parametrize("clip", [1, 4, 6])
def test_removal_while_it_loads_ends_the_loading(clip, studio, settings):
    studio.before[clip] = remove_demo
    load()
    assert not any(model.objects.exists() for model in (Place, Track, Musician, Source))
    assert not stored_files(settings)
    assert not demo_is_present()


def test_removal_before_it_begins_prevents_it():
    request_demo()
    assert demo_is_present()
    remove_demo()
    run_jobs(load_demo)
    assert not Place.objects.exists()


def test_removal_keeps_the_places_that_the_user_touched(demo):
    run_jobs(rank)
    places = edited, decided, judged, pictured, tied, linked, imported = Place.objects.all()[:7]
    Place.objects.filter(pk=edited.pk).update(edited=["name"])
    decide(decided, rejected="Calm")
    judge(judged, "Calm")
    Picture.objects.create(place=pictured, image="front.jpg", credit="Me")
    fact = AddedFact.objects.create(place=tied, musician=Musician.objects.first())
    linked.links.update(decision=Link.NONE)
    Place.objects.filter(pk=imported.pk).update(is_demo=False)

    counts = remove_demo()

    assert list(Place.objects.all()) == list(places)
    assert Musician.objects.get() == fact.musician
    assert (counts["places removed"], counts["places kept"]) == (18, 6)
    assert {tag.basis for tag in profile_of(edited)} == {Basis.DEMO}


def test_removal_keeps_a_touched_track_with_its_audio_and_any_musician_still_credited(
    demo, settings
):
    kept = Track.objects.get(musicians__name="George Frideric Handel")
    decide(kept, "Warm")
    own = make_track(composer="Wolfgang Amadeus Mozart")

    remove_demo()

    assert set(Track.objects.all()) == {kept, own}
    assert set(Musician.objects.all()) == {kept.musicians.get(), own.musicians.get()}
    assert stored_files(settings) == {settings.MEDIA_ROOT / kept.audio.name}
    assert Track.objects.get(pk=kept.pk).is_demo


def test_removal_keeps_a_changed_walk_with_its_places(demo):
    changed, _ = Walk.objects.all()
    changed.mark_edited(["name"])
    changed.save()

    remove_demo()

    assert Walk.objects.get() == changed
    assert list(Place.objects.order_by("stops__position")) == [s.place for s in changed.stops.all()]


def test_removal_keeps_a_pinned_track_but_not_a_banned_one(demo):
    pinned, banned = Track.objects.all()[:2]
    Rule.objects.create(kind=Rule.Kind.PIN, track=pinned)
    Rule.objects.create(kind=Rule.Kind.BAN, track=banned, place=make_place())
    remove_demo()
    assert Track.objects.get() == pinned
