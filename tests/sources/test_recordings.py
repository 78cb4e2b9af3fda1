import pytest
from django.utils import timezone

from apps.catalog.licences import WORK_ONLY
from apps.catalog.models import Musician, Track
from apps.imports.tracks.importer import import_tracks
from apps.jobs.progress import Progress
from apps.knowledge.links import link_catalogue
from apps.recommendations.jobs import rank
from apps.recommendations.results import recommend
from apps.sources import commons, jobs
from apps.sources.client import Client
from apps.sources.models import Pause
from tests.catalog.recordings import retag
from tests.factories import make_place, run_jobs, write_tune
from tests.sources.conftest import fetch, run, work_on
from tests.sources.stand_in import WD, Reply, file_page, licence_box, serving

pytestmark = pytest.mark.django_db

MOZART = "Wolfgang Amadeus Mozart"


@pytest.fixture
def tune(tmp_path):
    return lambda seed=0: write_tune(tmp_path / f"{seed}.ogg", seed, seconds=1).read_bytes()


@pytest.fixture
def offers(palace):
    fetch(palace)

    def find():
        work_on(fetch := jobs.ask("recordings", palace))
        return fetch.results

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


OLD, BY = licence_box("Public domain"), licence_box("CC BY 3.0")
OLD_WORK = {"author": f"<a>{MOZART}</a> (1756–1791)", "templates": ["PD-old-100"]}


@pytest.mark.parametrize(
    ("page", "licence", "performer"),
    [
        (
            file_page(OLD, licence_box("CC BY 3.0", "<a>Ann Lee</a>"), **OLD_WORK),
            "CC BY 3.0",
            "Ann Lee",
        ),
        (
            file_page(OLD, BY, description="A rondo, played by Ann B. Lee. In Graz.", **OLD_WORK),
            "CC BY 3.0",
            "Ann B. Lee",
        ),
        (
            file_page(OLD, BY, author="Composer: Mozart<br>Performer: Trio Graz", templates=[]),
            "CC BY 3.0",
            "Trio Graz",
        ),
        (
            file_page(
                OLD, *map(licence_box, ["GFDL", "CC BY-SA 4.0"]), BY, author="Bo", templates=[]
            ),
            "CC BY-SA 4.0",
            "Bo",
        ),
        (file_page(OLD, licence_box("CC0"), **OLD_WORK), "CC0", None),
        (file_page(OLD, OLD, templates=["PD-old-100", "PD-USGov-Military"]), "Public domain", None),
    ],
)
def test_a_recording_of_an_old_work_has_its_own_licence_and_credits_its_performer(
    services, offers, tune, page, licence, performer
):
    services.add_file(f"{MOZART}.ogg", tune(), "Public domain", MOZART, page)
    run("tracks", offers=offers())
    track = Track.objects.cleared().get()
    assert (track.licence, track.musician_names) == (licence, [*filter(None, [MOZART, performer])])
    assert f"Credit: {performer or MOZART}. {licence}." in track.attribution


@pytest.mark.parametrize(
    ("page", "licence"),
    [
        (file_page(OLD, **OLD_WORK), WORK_ONLY),
        (file_page(OLD, licence_box("EFF OAL-1", "Ann"), **OLD_WORK), "EFF OAL-1"),
        (file_page(OLD, BY, **OLD_WORK), "CC BY 3.0, but its page names no performer to credit"),
        ({"title": "No text"}, WORK_ONLY),
    ],
)
def test_an_old_work_alone_clears_no_recording(services, offers, tune, page, licence):
    services.add_file(f"{MOZART}.ogg", tune(), "Public domain", MOZART, page)
    job = run("tracks", offers=offers())
    assert Track.objects.not_cleared().get().licence == licence
    assert "waits for a curator" in job.notes[0]


def test_importing_a_flagged_recording_again_reads_its_own_licence(services, offers, tune):
    services.add_file(f"{MOZART}.ogg", tune(), "Public domain", MOZART, file_page(OLD, **OLD_WORK))
    run("tracks", offers=offers())
    services.parsed[f"File:{MOZART}.ogg"] = file_page(OLD, BY, author="Ann")
    assert run("tracks", offers=offers()).summary == "1 updated"
    assert Track.objects.cleared().get().musician_names == [MOZART, "Ann"]


def test_a_retagged_copy_on_commons_is_the_stored_track_under_its_terms(
    services, offers, tmp_path, settings
):
    import_tracks(ours := write_tune(tmp_path / "a.ogg"), Progress(), licence="CC BY-NC")
    services.add_file(f"{MOZART}.ogg", retag(ours, tmp_path / "b.ogg", title="B").read_bytes())
    run("tracks", offers=offers())
    assert (Track.objects.get().licence, Track.objects.cleared().count()) == ("CC BY-NC", 0)
    assert len(list(settings.MEDIA_ROOT.rglob("*.ogg"))) == 1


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
    services.add_file(f"{MOZART}.ogg", b"", extmetadata={"DeletionReason": {"value": "Copyvio"}})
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
    stored = [path.suffix for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert sorted(stored) == [".mp3", ".ogg"]


def test_the_job_fails_if_every_download_does(services, offers):
    services.add_file(f"{MOZART}.ogg", b"<html>")
    assert run("tracks", offers=offers()).failure == "No recording could be imported."


def test_a_pause_between_downloads_repeats_none(services, offers, tune):
    for seed in (1, 2):
        services.add_file(f"{MOZART} {seed}.ogg", tune(seed))
    fetch = jobs.ask("tracks", offers=offers())
    services.tamper = lambda request, reply: (
        Reply(status=429) if request.path == "/files/2" else reply
    )
    work_on(fetch)
    Pause.objects.update(until=timezone.now())
    services.tamper = lambda request, reply: reply
    assert work_on(fetch).summary == "2 added"
    assert [request.path for request in services.requests].count("/files/1") == 1
