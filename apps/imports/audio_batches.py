"""Audio that comes in one go: loose files and zips, with any sheets that describe them."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from apps.catalog.audio.metadata import SUFFIXES, display_name
from apps.core.exceptions import ExpectedError
from apps.core.formats import archives
from apps.core.formats.tables import Problems, RowsError
from apps.core.names import some_of, tidy
from apps.core.sheets import CellError, HeaderError, open_table, read_file
from apps.core.storage.scratch import scratch_folder
from apps.imports.tracks.rows import COLUMNS, TrackRow, rows_of_sheet
from apps.jobs.progress import Progress

MAX_UNPACKED_BYTES = 50 * 2**30
MAX_PROBLEMS = 500  # Of one sheet.
# The last three are not read. They are refused, not passed over, since they may withhold a track.
SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xlsm", ".numbers", ".ods", ".xls"}
# Hidden files, LibreOffice's locks among them, and the lock of a workbook that is open in Excel.
CLUTTER = (".", "~$")
ABOUT_TRACKS = {"artist", "composer", "licence", "rights", "rights_until"}
SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Member:
    name: str  # As the user knows it, such as "album.zip/disc 1/air.mp3".
    path: Path


@dataclass(frozen=True)
class Fault:
    """A sheet that cannot be used."""

    number: int  # Among the bundle's sheets, which may share a name.
    name: str
    problems: list[str]


@contextmanager
def open_bundle(
    files: Sequence[Path], progress: Progress, mended: Mapping[int, Path | None] | None = None
) -> Iterator[tuple[list[TrackRow], list[Fault]]]:
    """Yield a row for each audio file, and the faulty sheets. What was unpacked is then removed.

    `mended` has, by a sheet's number, the file that takes its place, or None to leave it out.
    """
    with scratch_folder() as folder:
        members: list[Member] = []
        others: list[str] = []
        for number, path in enumerate(files):
            if path.suffix.lower() == ".zip":
                members += _unpack(path, folder / str(number), others, progress)
            elif _is_wanted(path.name):
                members.append(Member(display_name(path), path))
            else:
                others.append(display_name(path))
        if others:
            progress.note(f"Passed over, as neither audio nor a sheet: {some_of(others)}.")
        yield _rows(members, mended or {}, progress)


def _is_wanted(name: str) -> bool:
    file = PurePosixPath(name)
    return file.suffix.lower() in SUFFIXES | SHEET_SUFFIXES and not file.name.startswith(CLUTTER)


def _unpack(path: Path, folder: Path, others: list[str], progress: Progress) -> list[Member]:
    """Unpack audio and sheets, and add the rest to `others`. A faulty zip stops no other file."""
    name, members = display_name(path), []
    try:
        with archives.open_archive(name, path, MAX_UNPACKED_BYTES) as archive:
            if archives.unpacked_bytes(archive) > shutil.disk_usage(folder.parent).free // 2:
                raise ExpectedError(f"{name}: the disk has no room to unpack and store it.")
            packed = archives.visible_files(archive)
            for number, member in enumerate(progress.over(f"Unpacking {name}", packed)):
                parts = _parts(member.filename)
                inside = "/".join([name, *parts])
                if inside.lower().endswith(".zip"):
                    progress.note(f"{inside}: a zip in a zip is not opened. Upload it by itself.")
                elif not (parts and _is_wanted(parts[-1])):
                    others.append(inside)
                else:
                    # Of its path only the last name is used, so it cannot lead anywhere else.
                    target = folder / str(number) / parts[-1]
                    if _extract(archive, member, target):
                        members.append(Member(inside, target))
                    else:
                        progress.error(f"{inside}: it is damaged in the zip.")
                        progress.count("unreadable")
    except ExpectedError as error:
        progress.error(str(error))
    except OSError as error:
        progress.error(f"{name}: it cannot be unpacked ({error.strerror}).")
    else:
        return members
    progress.count("unreadable")
    return []


def _extract(archive: ZipFile, member: ZipInfo, target: Path) -> bool:
    target.parent.mkdir(parents=True)
    try:
        with archive.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except archives.DAMAGE:
        return False
    return True


def _rows(
    members: list[Member], mended: Mapping[int, Path | None], progress: Progress
) -> tuple[list[TrackRow], list[Fault]]:
    audio = [member for member in members if member.path.suffix.lower() in SUFFIXES]
    by_name = defaultdict(list)
    for member in audio:
        by_name[display_name(member.path).casefold()].append(member)
    rows: list[TrackRow] = []
    faults = []
    sheets = [member for member in members if member.path.suffix.lower() in SHEET_SUFFIXES]
    for number, sent in enumerate(sheets):
        if (path := mended.get(number, sent.path)) is None:
            progress.note(f"{sent.name} is left out, as you asked.")
            continue
        sheet = Member(str(PurePosixPath(sent.name).with_name(display_name(path))), path)
        find = partial(_find, by_name, sheet)
        try:
            rows += rows_of_sheet(sheet.name, read_file(path), find, progress)
        except ExpectedError as error:
            is_unrelated = isinstance(error, HeaderError) and not _is_about(audio, sheet)
            if is_unrelated and number not in mended:
                progress.note(f"Passed over {error}")
            else:
                faults.append(Fault(number, sheet.name, _problems(error)))
    described = {row.path for row in rows}
    rows += [
        TrackRow(number, member.name, member.path)
        for number, member in enumerate(audio, start=1)
        if member.path not in described
    ]
    return rows, faults


def _is_about(audio: list[Member], sheet: Member) -> bool:
    """Whether a sheet that has no file column was meant to describe this audio all the same."""
    table, positions = open_table(sheet.name, read_file(sheet.path), COLUMNS, [])
    if positions.keys() & ABOUT_TRACKS:
        return True
    files = [PurePosixPath(member.name.casefold()) for member in audio]
    names = {file.name for file in files} | {f.stem for f in files if not f.stem.isdecimal()}
    rows = table.rows({str(i): i for i in range(len(table.titles))}, Problems(sheet.name))
    cells = [*table.titles, *(c for row in islice(rows, SAMPLE_ROWS) for c in row.cells.values())]
    return any(names.intersection(_parts(cell.casefold())) for cell in cells)


def _problems(error: ExpectedError) -> list[str]:
    problems = error.messages if isinstance(error, RowsError) else [str(error)]
    if (more := len(problems) - MAX_PROBLEMS) > 0:
        return [*problems[:MAX_PROBLEMS], f"…and {more:,} more."]
    return problems


def _find(by_name: dict[str, list[Member]], sheet: Member, cell: str) -> Path:
    """Choose among the files that came with the sheet. The cell never reaches the file system."""
    wanted = _parts(cell.casefold())
    namesakes = by_name.get(wanted[-1], []) if wanted else []
    paths = {member: _parts(member.name.casefold()) for member in namesakes}
    beside = _parts(sheet.name.casefold())[:-1] + wanted
    found = (
        [member for member, parts in paths.items() if parts == beside]
        or [member for member, parts in paths.items() if parts[-len(wanted) :] == wanted]
        or namesakes
    )
    if not found:
        raise CellError(f"there is no file “{cell}” among those that came with the sheet.")
    if len(found) > 1:
        raise CellError(
            f"{len(found)} files fit “{cell}”. Put them in a zip, and give their folders."
        )
    return found[0].path


def _parts(path: str) -> list[str]:
    return [part for part in map(tidy, re.split(r"[/\\]", path)) if part not in {"", ".", ".."}]
