import numpy as np
import pytest

from apps.demo import contents


@pytest.fixture(scope="module")
def font(synthesis):
    return synthesis.load_soundfont()


def piece_from(score):
    return next(piece for piece in contents.pieces() if score in piece.score)


@pytest.mark.parametrize("piece", contents.pieces(), ids=lambda piece: piece.title)
@pytest.mark.slow
def test_a_clip_is_long_enough_and_neither_clips_nor_falls_silent(piece, synthesis, font):
    clip = synthesis.render(piece, font)

    assert 30 <= len(clip) / synthesis.RATE <= 45
    assert np.abs(clip).max() < 0.9
    assert clip.std() > 0.04
    body = clip[: 28 * synthesis.RATE]
    assert body.reshape(14, -1).std(axis=1).min() > 0.002


@pytest.mark.parametrize("pitch", [55, 69, 81])
def test_every_instrument_plays_the_note_asked_for(pitch, synthesis, font):
    cents = np.arange(-600, 600, 5)
    harmonics_hz = np.outer(440 * 2 ** ((pitch - 69) / 12 + cents / 1200), [1, 2, 3])
    bins = (harmonics_hz * 2**17 / synthesis.RATE).round().astype(int)
    for instrument, program in synthesis.PROGRAMS.items():
        sound = font.play(program, pitch, 1)
        spectrum = np.abs(np.fft.rfft(sound * np.hanning(len(sound)), 2**17))
        assert abs(cents[spectrum[bins].sum(axis=1).argmax()]) < 50, instrument


def test_an_organ_holds_its_note_and_a_harp_lets_it_die(synthesis, font):
    def late_share(instrument):
        seconds = font.play(synthesis.PROGRAMS[instrument], 60, 5)[: 5 * synthesis.RATE]
        first, *_, last = seconds.reshape(5, -1).std(axis=1)
        return last / first

    assert late_share("organ") > 0.7
    assert late_share("harp") < 0.1


def test_notes_keep_the_scores_pitches_and_rhythm(synthesis):
    notes = synthesis.read_notes(piece_from("k545"), 5)
    tune = [note for note in notes if note.part == 0][:7]
    assert [note.pitch for note in tune] == [72, 76, 79, 71, 72, 74, 72]
    assert [note.start_s * 132 / 60 for note in tune] == pytest.approx([0, 2, 3, 4, 5.5, 5.75, 6])


def test_tied_notes_sound_once(synthesis):
    first = synthesis.read_notes(piece_from("opus18no1/movement1"), 5)[0]
    assert (first.pitch, first.end_s * 150 / 60) == (65, pytest.approx(1.5))


def test_a_piece_always_renders_the_same(synthesis, font):
    piece = piece_from("bwv846")
    assert np.array_equal(synthesis.render(piece, font), synthesis.render(piece, font))
