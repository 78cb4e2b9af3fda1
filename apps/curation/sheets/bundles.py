"""Audio that comes in one go: loose files and zips, with any sheets that describe them."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from apps.catalog.audio.folders import SUFFIXES
from apps.catalog.audio.probing import display_name
from apps.catalog.formats import archives
from apps.catalog.names import tidy
from apps.catalog.sheets import CellError, HeaderError, read_file
from apps.catalog.storage.scratch import scratch_folder
from apps.curation.sheets.changes import some_of
from apps.curation.sheets.track_rows import TrackRow, rows_of_sheet
from apps.jobs.errors import ExpectedError
from apps.jobs.progress import Progress

MAX_UNPACKED_BYTES = 50 * 2**30
SHEET_SUFFIXES = {".csv", ".tsv", ".xlsx"}


@dataclass(frozen=True)
class Member:
    name: str  # As the user knows it, such as "album.zip/disc 1/air.mp3".
    path: Path


@contextmanager
def rows_of_bundle(files: Sequence[Path], progress: Progress) -> Iterator[list[TrackRow]]:
    """Yield a row for each audio file. What was unpacked is removed afterwards."""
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
        if not (rows := _rows(members, progress)):
            raise ExpectedError("There are no audio files to import.")
        yield rows


def _is_wanted(name: str) -> bool:
    file = PurePosixPath(name)
    return file.suffix.lower() in SUFFIXES | SHEET_SUFFIXES and not file.name.startswith(".")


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


def _rows(members: list[Member], progress: Progress) -> list[TrackRow]:
    audio = [member for member in members if member.path.suffix.lower() in SUFFIXES]
    by_name = defaultdict(list)
    for member in audio:
        by_name[display_name(member.path).casefold()].append(member)
    rows: list[TrackRow] = []
    for sheet in members:
        if sheet.path.suffix.lower() in SHEET_SUFFIXES:
            find = partial(_find, by_name, sheet)
            try:
                rows += rows_of_sheet(sheet.name, read_file(sheet.path), find, progress)
            except HeaderError as error:
                progress.note(f"Passed over {error}")
    described = {row.path for row in rows}
    return rows + [
        TrackRow(number, member.name, member.path)
        for number, member in enumerate(audio, start=1)
        if member.path not in described
    ]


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
