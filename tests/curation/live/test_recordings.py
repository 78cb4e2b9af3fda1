import pytest
from django.utils import timezone

from apps.catalog.models import Musician, Track
from apps.curation.live import commons, jobs
from apps.curation.live.client import Client
from apps.curation.live.models import Pause
from apps.jobs.progress import Progress
from apps.knowledge.linking import link_catalogue
from apps.recommendations.answers import recommend
from apps.recommendations.refreshing import rank
from tests.curation.live.conftest import fetch, run, work_on
from tests.curation.live.stand_in import WD, Reply, serving
from tests.factories import make_place, run_jobs, write_tune

pytestmark = pytest.mark.django_db

MOZART = "Wolfgang Amadeus Mozart"


@pytest.fixture
def tune(tmp_path):
    return lambda seed=0: write_tune(tmp_path / f"{seed}.ogg", seed, seconds=1).read_bytes()


@pytest.fixture
def offers(palace):
    fetch(palace)

    def find():
        work_on(errand := jobs.ask("recordings", palace))
        return errand.results

    return find


def test_a_recording_becomes_a_cleared_track_credited_to_its_musician(services, offers, tune):
    artist = '<a href="/x">Ann &amp; Bo</a><span style="display: none">QS:P170</span>'
    services.add_file(f"{MOZART} - Rondo.ogg", tune(), artist=artist)
    assert run("tracks", offers=offers()).summary == "1 added"
    track = Track.objects.cleared().get()
    assert (track.title, track.file_name) == (f"{MOZART} - Rondo", f"{MOZART} - Rondo.ogg")
    assert track.attribution == (
        f"“{MOZART} - Rondo”, {MOZART}. Credit: Ann & Bo. CC BY-SA 3.0. "
        f"From Wikimedia Commons, {services.url}/wiki/1"
    )
    credit = track.credits.get()
    assert (credit.musician.name, credit.musician.iri) == (MOZART, f"{WD}Q254")
    assert credit.role == "composer"


def test_an_imported_recording_is_recommended_by_the_next_ranking(services, palace, offers, tune):
    services.add_file(f"{MOZART} - Rondo.ogg", tune())
    found = offers()
    run_jobs(rank)
    run("tracks", offers=found)
    run_jobs(rank)
    assert [result.track.pk for result in recommend(palace).results] == [Track.objects.get().pk]


def test_only_an_open_licence_clears_a_track(services, offers, tune):
    for seed, licence in enumerate(["Public domain", "CC0", "GFDL 1.2", "CC BY-NC 4.0", ""]):
        services.add_file(f"The Fiakers {seed}.ogg", tune(seed), licence)
    assert run("tracks", offers=offers()).summary == "5 added"
    assert [track.licence for track in Track.objects.cleared()] == ["Public domain", "CC0"]
    assert set(Musician.objects.get().credits.values_list("role", flat=True)) == {"performer"}


def test_the_recorded_html_credit_becomes_plain_text(recorded):
    recording = commons.read_page(recorded("commons-imageinfo")["query"]["pages"][0])
    assert recording["author"] == (
        "Douglas_adams_portrait.jpg: michael hughes from berlin, germany; derivative work: Beao"
    )
    licence = "CC BY-SA 2.0 (https://creativecommons.org/licenses/by-sa/2.0)"
    assert licence in commons.attribution(recording, "Someone")


def test_pronunciations_midi_and_oversized_files_are_not_offered(services, offers):
    services.add_file(f"De-{MOZART}.ogg", b"", duration=2.1)
    services.add_file(f"{MOZART}.mid", b"", mime="audio/midi")
    services.add_file(f"{MOZART}, complete works.flac", b"", size=2**31)
    services.add_file(f"{MOZART} - Rondo.ogg", b"", descriptionurl="javascript:alert(1)")
    (offer,) = offers()
    assert (offer["recording"]["id"], offer["recording"]["page_url"]) == (4, "")


def test_a_name_stays_a_phrase_in_the_search(services):
    commons.search(Client({}), 'A" insource:/b/ \\"C*')
    assert services.requests[0].parameters["gsrsearch"] == '"A insource:/b/ C" filetype:audio'


def test_a_place_without_musicians_says_what_to_do_and_sends_nothing(services):
    assert "Fetch its neighbourhood first" in run("recordings", make_place()).failure
    assert services.requests == []


def test_importing_again_keeps_one_track_and_its_edits(services, offers, tune):
    services.add_file(f"{MOZART} - Rondo.ogg", tune())
    run("tracks", offers=offers())
    Track.objects.update(title="Rondo", edited=["title"])
    assert run("tracks", offers=offers()).summary == "1 unchanged"
    assert [(track.title, track.musician_names) for track in Track.objects.all()] == [
        ("Rondo", [MOZART])
    ]


def test_a_linked_musician_is_reused_and_a_namesake_is_not(services, offers, tune):
    linked = Musician.objects.create(name="W. A. Mozart")
    namesake = Musician.objects.create(name="The Fiakers", iri=f"{WD}Q999")
    link_catalogue(Progress())
    services.add_file(f"{MOZART}.ogg", tune(1))
    services.add_file("The Fiakers.ogg", tune(2))
    run("tracks", offers=offers())
    linked.refresh_from_db()
    assert (linked.iri, linked.tracks.count(), namesake.tracks.count()) == (f"{WD}Q254", 1, 0)


def test_each_bad_download_is_reported_and_the_rest_go_on(services, settings, offers, tune):
    settings.MAX_DOWNLOAD_MB = 1
    with serving() as other:
        services.add_file(f"{MOZART} cut.ogg", tune(1))
        services.files["/files/1"] = tune(1)[:-100]
        services.add_file(f"{MOZART} noise.ogg", b"<html>")
        services.add_file(f"{MOZART} large.ogg", bytes(2**20 + 1), size=10)
        services.add_file(f"{MOZART} elsewhere.ogg", tune(2), url=f"{other.url}/files/1")
        services.add_file(f"{MOZART} moved.ogg", tune(3))
        services.add_file(f"{MOZART} good.ogg", tune(4))
        moved = Reply(status=302, headers={"Location": f"{other.url}/files/1"})
        services.tamper = lambda request, reply: moved if request.path == "/files/5" else reply
        job = run("tracks", offers=offers())
    assert job.counts == {"failed": 5, "added": 1}
    causes = ["cut short", "does not play", "limit of 1 MB", *["not a configured host"] * 2]
    assert [cause in error for cause, error in zip(causes, job.errors, strict=True)] == [True] * 5
    assert other.requests == []
    assert len([path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]) == 1


def test_the_job_fails_if_every_download_does(services, offers):
    services.add_file(f"{MOZART}.ogg", b"<html>")
    assert run("tracks", offers=offers()).failure == "No recording could be imported."


def test_a_pause_between_downloads_repeats_none(services, offers, tune):
    for seed in (1, 2):
        services.add_file(f"{MOZART} {seed}.ogg", tune(seed))
    errand = jobs.ask("tracks", offers=offers())
    services.tamper = lambda request, reply: (
        Reply(status=429) if request.path == "/files/2" else reply
    )
    work_on(errand)
    Pause.objects.update(until=timezone.now())
    services.tamper = lambda request, reply: reply
    assert work_on(errand).summary == "2 added"
    assert [request.path for request in services.requests].count("/files/1") == 1
