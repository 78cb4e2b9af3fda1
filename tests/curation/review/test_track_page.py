import base64
import io
import re

import numpy as np
import pytest
import soundfile
from PIL import Image

from apps.catalog.models import Track
from apps.curation import sound_pictures
from apps.imports.tracks.importer import import_tracks
from apps.jobs.progress import Progress
from tests.factories import judge, make_place, make_track, predict, write_tune


@pytest.mark.parametrize(("name", "subtype"), [("a.wav", "PCM_U8"), ("a.flac", "PCM_24")])
def test_the_waveform_follows_the_level(tmp_path, name, subtype):
    tone = np.sin(np.arange(80_000) / 3)
    soundfile.write(tmp_path / name, np.hstack([0 * tone, 0.4 * tone, 0.8 * tone]), 8000, subtype)
    assert sound_pictures.waveform(tmp_path / name)[40::80] == pytest.approx([0, 50, 100], abs=2)


def test_silence_has_a_flat_waveform_and_no_patterns(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(80_000), 8000)
    assert set(sound_pictures.waveform(tmp_path / "a.wav")) == {0}
    assert sound_pictures.patterns(tmp_path / "a.wav") == []


@pytest.mark.django_db
def test_the_page_shows_probabilities_and_fetches_its_pictures(curator, tmp_path):
    import_tracks(write_tune(tmp_path / "air.wav"), Progress())
    track = predict(Track.objects.get(), "Calm").item
    page = curator.get(f"/admin/catalog/track/{track.pk}/change/").text
    assert 'value="90" aria-label="Calm"' in page
    urls = re.findall(r'hx-get="(/admin/catalog/track/[^"]+)"', page)
    waveform, patterns = (curator.get(url).text for url in urls)
    assert "-100V100" in waveform
    pictures = [base64.b64decode(data) for data in re.findall('base64,([^"]+)', patterns)]
    assert [Image.open(io.BytesIO(png)).height for png in pictures] == [92, 46, 46, 23, 46, 23]


@pytest.mark.django_db
@pytest.mark.parametrize("part", ["waveform", "patterns"])
def test_lost_audio_is_explained(curator, part):
    track = make_track(audio="audio/lost.mp3")
    assert "cannot be drawn" in curator.get(f"/admin/catalog/track/{track.pk}/{part}/").text


@pytest.mark.django_db
@pytest.mark.parametrize("few", [1, 200])
def test_a_search_finds_each_track_once_by_title_musician_or_file(curator, monkeypatch, few):
    monkeypatch.setattr("apps.curation.admin.changelists.FEW", few)
    make_track("Air", composer="Bach", performer="Bach Ensemble", file_name="suite.mp3")
    make_track("Jig", composer="Bach")
    expected = {"bach": ["Air", "Jig"], "bach jig": ["Jig"], "suite": ["Air"], "handel": []}
    pages = {text: curator.get("/admin/catalog/track/", {"q": text}) for text in expected}
    assert {q: [*map(str, p.context["cl"].result_list)] for q, p in pages.items()} == expected


@pytest.mark.django_db
def test_judgements_are_found_by_tagger_place_or_track(curator):
    judge(make_track("Air"), "Calm", tagger="ann")
    judge(make_place("Dom"), "Calm", tagger="bob")
    expected = {"ann": ["ann"], "air": ["ann"], "dom bob": ["bob"], "dom ann": []}
    pages = {text: curator.get("/admin/tagging/judgement/", {"q": text}) for text in expected}
    found = {q: [row.tagger for row in p.context["cl"].result_list] for q, p in pages.items()}
    assert found == expected
