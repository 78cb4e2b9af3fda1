"""Reading the opening of a score in the music21 corpus, as the notes that a player would play."""

import math
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast
from xml.etree import ElementTree

from music21 import articulations, chord, common, converter, dynamics, expressions, note, stream
from music21.musicxml.xmlToM21 import MusicXMLImporter

from apps.demo.contents import Piece

UNMARKED_LEVEL = 0.55  # Mezzo forte, on music21's scale.
FERMATA_CROTCHETS = 1
STACCATO_SHARE = 0.55


@dataclass(frozen=True)
class Note:
    part: int
    pitch: int  # As in MIDI.
    start_s: float
    end_s: float
    level: float  # From 0 to 1.


def score_path(piece: Piece) -> Path:
    return Path(common.getCorpusFilePath()) / piece.score


def read_source(path: Path) -> bytes:
    """Return a score's file, unpacked if it is compressed MusicXML."""
    if path.suffix != ".mxl":
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return archive.read(max(archive.infolist(), key=lambda member: member.file_size))


def read_notes(piece: Piece, length_s: float) -> list[Note]:
    """Return the notes that begin within so long of the piece's first bar."""
    crotchet_s = 60 / piece.crotchets_per_minute
    score = _parse(piece, length_s / crotchet_s)
    parts = [part.flatten() for part in score.parts]
    marks = sorted(
        (float(mark.offset), mark.volumeScalar)
        for part in parts
        for mark in part.getElementsByClass(dynamics.Dynamic)
        if set(mark.value) <= set("pmf") and mark.value != "fp"  # The rest are passing accents.
    )
    pauses = sorted(
        float(event.offset + event.quarterLength)
        for event in parts[0].notes
        if any(isinstance(sign, expressions.Fermata) for sign in event.expressions)
    )
    bars = score.parts[0].getElementsByClass(stream.Measure)
    origin = float(bars[piece.first_bar - 1].offset) if bars else 0

    def time_s(offset: float) -> float:
        return (offset + FERMATA_CROTCHETS * bisect_right(pauses, offset)) * crotchet_s

    def level(offset: float) -> float:
        before = bisect_right(marks, (offset, math.inf))
        return marks[before - 1][1] if before else UNMARKED_LEVEL

    notes = [
        Note(number, pitch, time_s(start), time_s(end), level(start))
        for number, part in enumerate(parts)
        for pitch, start, end in _sounds(part)
        if start >= origin
    ]
    first_s = min(played.start_s for played in notes)
    return [shifted(n, -first_s) for n in notes if n.start_s - first_s < length_s]


def shifted(played: Note, by_s: float) -> Note:
    return replace(played, start_s=played.start_s + by_s, end_s=played.end_s + by_s)


def _sounds(part: stream.Stream) -> Iterator[tuple[int, float, float]]:
    """Yield each sound's pitch, start and end in crotchets, with tied notes joined."""
    tied: dict[tuple[int, float], float] = {}  # By pitch and end, its start.
    for event in part.notes:
        if event.quarterLength == 0:  # A grace note or a chord symbol.
            continue
        offset, end = float(event.offset), float(event.offset + event.quarterLength)
        is_short = any(isinstance(sign, articulations.Staccato) for sign in event.articulations)
        for head in event.notes if isinstance(event, chord.Chord) else [event]:
            assert isinstance(head, note.Note)
            pitch = head.pitch.midi
            start = tied.pop((pitch, offset), offset)
            if head.tie and head.tie.type != "stop":
                tied[pitch, end] = start
            else:
                yield pitch, start, offset + (end - offset) * STACCATO_SHARE if is_short else end
    for (pitch, end), start in tied.items():
        yield pitch, start, end


def _parse(piece: Piece, crotchets: float) -> stream.Score:
    path = score_path(piece)
    if path.suffix in {".mxl", ".xml"}:
        root = ElementTree.fromstring(read_source(path))
        _drop_late_bars(root, piece.first_bar, crotchets)
        importer = MusicXMLImporter()
        with warnings.catch_warnings(action="ignore"):  # It reports each slip that it mends.
            importer.xmlRootToScore(root, importer.stream)
        importer.stream.toSoundingPitch(inPlace=True)
        return importer.stream
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".krn":
        return cast(stream.Score, converter.parseData(text, format="humdrum"))
    # Without a version, music21 takes an accidental to last for one note and not for the bar.
    tune = next(t for t in text.split("\nX:")[1:] if int(t.split()[0]) == piece.tune)
    score = converter.parseData(f"%abc-2.1\nX:{tune}", format="abc")
    return cast(stream.Score, score.expandRepeats())


def _drop_late_bars(root: ElementTree.Element, first_bar: int, crotchets: float) -> None:
    """music21 takes seconds over a whole movement, of which a clip needs a tenth."""
    bar_crotchets = next(
        4 * int(time.findtext("beats", "")) / int(time.findtext("beat-type", ""))
        for bar in reversed(root.findall("part[1]/measure")[:first_bar])
        for time in bar.iter("time")
    )
    for part in root.findall("part"):
        for bar in part.findall("measure")[first_bar + math.ceil(crotchets / bar_crotchets) :]:
            part.remove(bar)
