import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.catalog.models import Genre, Musician, Place, Track
from apps.curation.jobs.history import undo_import
from apps.curation.merges.musicians import merge_musicians
from apps.curation.models import Edit
from apps.imports import jobs
from apps.imports.judgements import import_judgements
from apps.imports.musicians import import_musicians
from apps.imports.places.importer import import_places
from apps.imports.tracks.importer import update_tracks
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.recommendations.models import Rule, StaleMark
from apps.tagging.models import Judgement
from tests.curation.review.pages import act, admin_url, edit, revert, words
from tests.factories import judge, make_place, make_track, predict, run_jobs, tag_ids, write_tune
from tests.guides.factories import make_walk
from tests.imports.test_previews import confirm, upload
from tests.imports.test_sheet_decisions import export
from tests.imports.test_sheet_decisions import load as load_rows

pytestmark = pytest.mark.django_db

HISTORY = "/admin/curation/edit/"


def load(text, importer=import_places, **options):
    importer("sheet.csv", text.encode(), Progress(), **options)
    return last_import()


def last_import():
    return Edit.objects.filter(kind="import", reason="import").first()


def undo(client, entry):
    client.post(admin_url(entry, "undo", entry.pk))
    run_jobs(undo_import)
    job = Job.objects.filter(kind=undo_import.name).first()
    assert job.status == "succeeded", job.failure
    return job


def names():
    return [place.name for place in Place.objects.all()]


def test_an_import_in_the_admin_has_its_author_and_its_job_leads_to_the_undo(curator):
    confirm(curator, upload(curator, "name\nDom\nBurg", "<i>sights.csv"))
    entry, job = Edit.objects.get(), Job.objects.get(kind=jobs.import_uploaded_sheet.name)
    assert (entry.author.username, entry.lines) == ("curator", [["Places added", "", "2"]])
    page = admin_url(entry, "change", entry.pk)
    dom = Place.objects.get(name="Dom")
    for url in [admin_url(job, "change", job.pk), HISTORY, admin_url(dom, "history", dom.pk)]:
        assert f'href="{page}"' in curator.get(url, follow=True).text
    shown = curator.get(page)
    assert "Undo this import" in shown.text
    make_place("Another")
    ((_, added),) = shown.context["links"]
    assert curator.get(added).context["cl"].result_count == 2


def test_a_command_is_recorded_unless_it_changes_nothing(tmp_path):
    (sheet := tmp_path / "sights.csv").write_text("name\nDom")
    for options in (["--dry-run"], [], []):
        call_command("import_places", sheet, *options)
    assert Edit.objects.values_list("item_name", "author_name").get() == (
        "sights.csv",
        "Command line",
    )


def test_undoing_removes_additions_and_restores_updates(curator):
    make_place("Dom", "Calm", city="Bonn", year=1, is_demo=True, edited=["year"])
    before = Place.objects.values().get()
    sheet = "name,year,style,source_id,tags\nDom,1248,Gothic,d1,Dark\nBurg,,,,Sad"
    entry = load(sheet, overwrite=True)
    predict(Place.objects.get(name="Burg"), "Calm")
    call_command("rank", "--all")
    StaleMark.objects.all().delete()
    assert undo(curator, entry).counts == {"place restored": 1, "place removed": 1}
    after = Place.objects.values().get()
    fields = ["name", "city", "year", "style", "source_id", "is_demo", "edited"]
    assert [after[name] for name in fields] == [before[name] for name in fields]
    assert words(Place.objects.get()) == "Calm"
    assert StaleMark.objects.exists()
    assert "This import was undone" in curator.get(admin_url(entry, "change", entry.pk)).text
    assert undo(curator, entry).counts == {}


def test_what_was_edited_or_built_on_since_stays_and_is_reported(curator):
    dom = make_place("Dom", city="Bonn", year=1)
    entry = load("name,year,style\nDom,1248,Gothic\nEdited,,\nWalked,,\nPinned,,\nVoted,,\nPlain,,")
    edit(curator, dom, style="High Gothic")
    edit(curator, Place.objects.get(name="Edited"), city="Trier")
    make_walk(Place.objects.get(name="Walked"))
    Rule.objects.create(kind="pin", place=Place.objects.get(name="Pinned"), track=make_track())
    judge(Place.objects.get(name="Voted"), "Calm", source="survey")
    report = " ".join(undo(curator, entry).notes)
    assert names() == ["Dom", "Edited", "Pinned", "Voted", "Walked"]
    dom.refresh_from_db()
    assert (dom.year, dom.style) == (1, "High Gothic")
    assert "“Dom” keeps what was changed since: Style." in report
    assert "“Edited” stays: it was changed since." in report
    assert "“Pinned” stays: it is named in rules." in report


def test_a_musician_whom_another_was_merged_into_stays(curator, admin_user):
    other = Musician.objects.create(name="Louis Armstrong")
    entry = load("name\nSatchmo", import_musicians)
    merge_musicians(Musician.objects.get(name="Satchmo"), [other], admin_user)
    assert undo(curator, entry).notes == ["“Satchmo” stays: it was changed since."]


def test_a_value_that_a_person_confirmed_since_is_not_undone(curator):
    track = make_track()
    entry = load("file,rights\nAir.mp3,withheld", update_tracks)
    act(curator, "set_rights", [track], asked="yes", rights="withheld")
    assert undo(curator, entry).counts == {"track kept": 1}
    assert not Track.objects.cleared().exists()


def test_an_undo_leaves_a_later_import_alone_and_can_be_finished_afterwards(curator):
    first, second = load("name\nDom\nBurg"), load("name,year\nDom,1248")
    undo(curator, first)
    assert names() == ["Dom"]
    undo(curator, second)
    undo(curator, first)
    assert names() == []


def test_undoing_a_correction_lets_the_source_write_again(curator):
    load("name,year\nDom,1248")
    load_rows(Place, [export(Place)[0] | {"year": 1300}])
    undo(curator, last_import())
    assert Place.objects.values_list("year", "edited").get() == (1248, [])


def test_an_upload_is_undone_with_its_musicians_genres_and_audio(curator, tmp_path, settings):
    make_track("Old", composer="Bach")
    tunes = [write_tune(tmp_path / f"{n}.wav", n, seconds=1) for n in range(2)]
    sheet = b"file,artist,composer,genre\n0.wav,Trio,Bach,Polka\n1.wav,Duo,,"
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in tunes]
    curator.post(
        "/admin/catalog/track/add/", {"audio": [*files, SimpleUploadedFile("t.csv", sheet)]}
    )
    run_jobs(jobs.import_uploaded_audio)
    Rule.objects.create(kind="ban", track=Track.objects.get(title="1"))
    entry = last_import()
    assert (entry.item_name, entry.author_name) == ("0.wav and 2 more", "curator")
    undo(curator, entry)
    assert [track.title for track in Track.objects.all()] == ["1", "Old"]
    assert [musician.name for musician in Musician.objects.all()] == ["Bach", "Duo"]
    assert not Genre.objects.filter(name="Polka").exists()
    assert len(list(settings.MEDIA_ROOT.rglob("*.wav"))) == 1


def test_credits_and_musicians_come_back(curator):
    make_track(composer="Bach", genre="Jazz")
    credited = load("file,composer,genre\nAir.mp3,Handel,Polka", update_tracks)
    described = load("name,description\nBach,Cantor\nSatie,", import_musicians)
    undo(curator, credited), undo(curator, described)
    track = Track.objects.get()
    assert (track.musician_names, track.genre.name) == (["Bach"], "Jazz")
    assert Musician.objects.values_list("name", "description").get() == ("Bach", "")


def test_a_tag_sheet_is_undone_and_other_votes_stay(curator):
    track = make_track()
    load("track,tagger,tag\nAir.mp3,ann,Calm", import_judgements)
    entry = load("track,tagger,tag\nAir.mp3,ann,Sad\nAir.mp3,ben,Calm", import_judgements)
    judge(track, "Dark", source="survey", tagger="visitor")
    assert "Chosen: <del>Calm</del>" in curator.get(f"{HISTORY}?batch={entry.batch}").text
    undo(curator, entry)
    assert dict(Judgement.objects.values_list("tagger", "chosen")) == {
        "ann": tag_ids("Calm"),
        "visitor": tag_ids("Dark"),
    }


def test_one_update_of_an_import_is_reverted_for_good(curator):
    make_place("Dom", year=1)
    load(sheet := "name,year\nDom,1248")
    revert(curator, Edit.objects.get(kind="place"))
    load(sheet)
    assert Place.objects.get().year == 1


def test_only_those_who_may_delete_undo_an_import(client_of):
    entry, reviewer = load("name\nDom"), client_of("reviewer")
    assert "Undo this import" not in reviewer.get(admin_url(entry, "change", entry.pk)).text
    assert reviewer.post(admin_url(entry, "undo", entry.pk)).status_code == 403
    assert "use its own Undo" in act(reviewer, "revert_selected", [entry]).text


def test_an_import_is_one_line_of_the_history_at_a_fixed_number_of_queries(curator):
    def queries(count, year):
        sheet = "name,year\n" + "\n".join(f"Place {n},{year}" for n in range(count))
        with CaptureQueriesContext(connection) as captured:
            load(sheet)
        return len(captured)

    queries(30, 1)
    assert queries(3, 2) == queries(30, 3)
    assert curator.get(HISTORY).context["cl"].result_count == 3
    assert curator.get(f"{HISTORY}?batch={last_import().batch}").context["cl"].result_count == 31
