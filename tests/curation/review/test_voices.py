"""A curator corrects what the analysis heard: on the page, in bulk and in a sheet."""

import pytest

from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.curation.admin import tracks as track_admin
from apps.curation.jobs.track_edits import set_voice
from apps.curation.models import Edit
from apps.imports.exports import TrackExport
from apps.imports.tracks.importer import update_tracks
from apps.jobs.progress import Progress
from tests.curation.review.pages import act, admin_url, revert
from tests.factories import make_track, run_jobs
from tests.pages import OpenPage

pytestmark = pytest.mark.django_db


def voices():
    return list(Track.objects.values_list("voice", flat=True))


def import_sheet(text):
    return update_tracks("tracks.csv", text.encode(), Progress())


def test_the_page_shows_the_finding_and_saving_it_decides_nothing(curator):
    track = make_track(suggested_voice="instrumental")
    page = OpenPage(curator, track)
    assert "Suggested voice" in page.response.text

    assert page.save(title="Air") is None
    assert voices() == [""]
    assert OpenPage(curator, track).save(voice="voice") is None
    assert not Track.objects.instrumental().exists()


def test_the_filter_puts_the_curators_word_before_the_finding(curator):
    track = make_track("Song", suggested_voice="voice")
    make_track("Corrected", suggested_voice="instrumental", voice="voice")
    make_track("Lute", suggested_voice="instrumental")
    make_track("Unsure")

    def titles(voice):
        page = curator.get(admin_url(track, "changelist"), {"voice": voice})
        return [track.title for track in page.context["cl"].result_list]

    assert titles("voice") == ["Corrected", "Song"]
    assert titles("instrumental") == ["Lute"]
    assert titles("unknown") == ["Unsure"]


def test_many_are_marked_at_once_and_a_source_sheet_does_not_undo_it(curator):
    tracks = [make_track(title, file_name=f"{title}.mp3") for title in "AB"]
    assert act(curator, "set_voice", tracks, asked="yes").context["form"].errors

    act(curator, "set_voice", tracks, asked="yes", voice="voice")
    import_sheet("file,voice\nA.mp3,instrumental")
    assert voices() == ["voice", "voice"]

    revert(curator, Edit.objects.get(item_id=tracks[1].pk))
    assert voices() == ["voice", ""]


def test_a_job_hands_very_many_back_to_the_analysis(curator, monkeypatch):
    monkeypatch.setattr(track_admin, "EDITED_AT_ONCE", 1)
    tracks = [make_track(title, voice="voice", suggested_voice="instrumental") for title in "AB"]

    act(curator, "set_voice", tracks, asked="yes", voice="analysis")
    run_jobs(set_voice)

    assert voices() == ["", ""]


def test_a_sheet_sets_it_and_names_a_value_that_it_cannot_read():
    make_track(file_name="A.mp3")

    import_sheet("file,Voice\nA.mp3, Instrumental ")
    with pytest.raises(ExpectedError, match="“soprano” is not voice or instrumental"):
        import_sheet("file,voice\nA.mp3,soprano")

    assert voices() == ["instrumental"]


def test_an_export_turns_no_finding_into_a_decision():
    make_track(suggested_voice="instrumental")
    exported = TrackExport().export().csv
    Track.objects.update(suggested_voice="voice")

    assert [change.outcome for change in import_sheet(exported)] == ["unchanged"]
    assert list(Track.objects.values_list("voice", "suggested_voice")) == [("", "voice")]

    import_sheet(exported.replace(",,instrumental,", ",instrumental,instrumental,"))
    assert voices() == ["instrumental"]
