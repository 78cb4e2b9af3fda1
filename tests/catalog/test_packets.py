"""What identifies a sound, and whether a file holds all of it."""

import csv
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.metadata import probe
from apps.catalog.audio.packets import begins_with, read_signal
from tests.catalog.recordings import FORMATS, ape_tag, cut, id3v1, record, retag
from tests.factories import write_tune

STATE_NO_LENGTH = {"plain.mp3", "aac"}


@pytest.mark.parametrize("kind", [*FORMATS, "ogg"])
def test_tags_are_no_part_of_a_sound(tmp_path, kind):
    write = write_tune if kind == "ogg" else record
    first, other = (write(tmp_path / f"{seed}.{kind}", seed, 2) for seed in (0, 1))
    has_cover = kind in {"mp3", "plain.mp3", "flac", "m4a"}
    again = retag(first, tmp_path / f"again.{kind}", has_cover, title="Air", artist="Ann")
    signals = [read_signal(path) for path in (first, again, other)]
    assert signals[0].hash == signals[1].hash != signals[2].hash
    assert not any(signal.is_cut_short for signal in signals)


@pytest.mark.parametrize("kind", ["mp3", "plain.mp3", "flac", "aac"])
def test_tags_at_the_end_of_a_file_are_no_part_of_it_either(tmp_path, kind):
    bare = record(tmp_path / f"a.{kind}", seconds=2)
    lyrics = b"LYRICSBEGININD0000210" + b"000021LYRICS200"
    id3v2 = b"ID3\4\0\x10\0\0\0\x0f" + b"TIT2\0\0\0\5\0\0\3Airs" + b"3DI\4\0\x10\0\0\0\x0f"
    for tags in [id3v1("A"), ape_tag(), ape_tag(False) + id3v1("B"), lyrics + id3v1("C"), id3v2]:
        (tagged := tmp_path / "tagged").write_bytes(bare.read_bytes() + tags)
        signal = read_signal(tagged)
        assert (signal.hash, signal.is_cut_short) == (read_signal(bare).hash, False), tags[:12]


def test_files_that_real_taggers_wrote_share_their_sound(sample_data):
    folder = sample_data / "audio-formats/mediafile"
    for names in [
        "empty.flac full.flac image.flac",
        "empty.m4a full.m4a image.m4a",
        "empty.mp3 image.mp3",
        "date_with_slashes.ogg full.ogg image.ogg",
    ]:
        assert len({read_signal(folder / name).hash for name in names.split()}) == 1


@pytest.mark.parametrize("kind", sorted({*FORMATS, "ogg"} - STATE_NO_LENGTH - {"late.m4a"}))
@pytest.mark.parametrize("share", [0.5, 0.8])
def test_part_of_a_download_is_cut_short_and_begins_its_whole(tmp_path, kind, share):
    write = write_tune if kind == "ogg" else record
    whole, other = (write(tmp_path / f"{seed}.{kind}", seed, 12) for seed in (0, 1))
    signal = read_signal(part := cut(whole, tmp_path / "part", share))
    assert signal.is_cut_short
    assert signal.duration_s == pytest.approx(12 * share, abs=3)
    assert signal.opening_hash == read_signal(whole).opening_hash
    assert (begins_with(whole, part), begins_with(other, part)) == (True, False)
    assert not begins_with(part, whole)


@pytest.mark.parametrize("kind", ["mp3", "flac", "opus"])
def test_a_download_that_reserved_its_space_is_cut_short_too(tmp_path, kind):
    data = record(tmp_path / f"a.{kind}").read_bytes()
    (part := tmp_path / "part").write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    assert read_signal(part).is_cut_short


def test_an_m4a_that_lost_its_index_is_called_cut_short(tmp_path):
    with pytest.raises(UnreadableAudioError, match="cut short"):
        probe(cut(record(tmp_path / "a.late.m4a"), tmp_path / "part"), "")


@pytest.mark.parametrize("kind", ["mp3", "flac", "opus", "m4a", "wav"])
def test_damage_midway_is_no_cut(tmp_path, kind):
    data = bytearray(record(tmp_path / f"a.{kind}").read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = b"\xff" * 3000
    (damaged := tmp_path / "damaged").write_bytes(data)
    assert not read_signal(damaged).is_cut_short


def test_a_wrong_header_is_no_cut_and_the_length_is_measured(tmp_path):
    mp3 = record(tmp_path / "a.mp3").read_bytes()
    frames = re.search(b"Info....", mp3, re.S).end()
    wav = record(tmp_path / "a.wav").read_bytes()
    size = wav.index(b"data") + 4
    varying = write_tune(tmp_path / "v.mp3", seconds=6, rate=44_100).read_bytes()
    for data in [
        mp3[:frames] + (2500).to_bytes(4) + mp3[frames + 4 :],
        wav[:size] + b"\xff\xff\xff\x7f" + wav[size + 4 :],  # As written to a pipe.
        varying.replace(b"Xing", b"\0\0\0\0"),  # Its length is guessed from its first frames.
    ]:
        (path := tmp_path / "wrong").write_bytes(data)
        signal = read_signal(path)
        assert (signal.is_cut_short, signal.duration_s) == (False, pytest.approx(6, abs=0.3))


def test_no_whole_sample_is_called_cut_short(sample_data):
    formats = sample_data / "audio-formats"
    manifest = csv.DictReader((formats / "manifest.csv").read_text().splitlines())
    paths = [formats / row["file"] for row in manifest if row["decodes"] != "no"]
    paths += (sample_data / "recordings").glob("*.ogg")
    # This one's makers cut it, to its first 10,000 bytes.
    assert [path.name for path in paths if read_signal(path).is_cut_short] == ["test.opus"]
    assert read_signal(sample_data / "cases/audio/cut-short.mp3").is_cut_short


@pytest.fixture(scope="module")
def wholes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wholes")
    return {kind: record(folder / f"a.{kind}", seconds=1) for kind in FORMATS}


@given(kind=st.sampled_from(sorted(FORMATS)), share=st.floats(0, 1), tail=st.binary(max_size=200))
def test_any_part_of_a_file_is_read_or_refused(wholes, kind, share, tail):
    part = cut(wholes[kind], wholes[kind].with_name("part"), share)
    part.write_bytes(part.read_bytes() + tail)
    try:
        signal = probe(part, "").signal
    except UnreadableAudioError:
        return
    assert 0 <= signal.duration_s < 1.5
