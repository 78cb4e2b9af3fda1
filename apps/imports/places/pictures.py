"""The pictures that a sheet names.

Those in a zip are added with the import. Those on Wikimedia Commons are only listed, for
`apps.sources.pictures` to fetch. No other address is ever called.
"""

import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile, ZipInfo, is_zipfile

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction

from apps.catalog.models import Picture, Place
from apps.catalog.pictures import PictureError, suffix_of
from apps.core.batches import batches
from apps.core.exceptions import ExpectedError
from apps.core.formats import archives
from apps.core.names import fold, some_of, tidy
from apps.core.transactions import lock_rows
from apps.imports.models import ImportedPicture
from apps.jobs.progress import Progress

Origin, Status = ImportedPicture.Origin, ImportedPicture.Status

MAX_PICTURE_BYTES = 50 * 2**20
MAX_ZIP_BYTES = 50 * 2**30  # Unpacked, which it is one picture at a time.
MAX_TEXT = 300  # Of a file's name, a caption and a credit.
FAULTS_NAMED = 50

_SUFFIX = r"\.(?:jpe?g|png|gif|webp|avif|tiff?|svg|heic|bmp)"
_IS_PICTURE = re.compile(rf"{_SUFFIX}$", re.I)
# A file's name may hold a comma or a semicolon, so they part two names only after a suffix.
_ONE_OF_A_LIST = re.compile(
    rf"[^\s;,|].*?(?:{_SUFFIX}(?:[?#][^\s;,|]*)?(?= *[;,|]| +http)|$)", re.I | re.M
)
_FILE = r"(?:File|Image|Datei|Bild|Fichier|Archivo|Ficheiro|Bestand|Plik|Soubor|Fil|Файл):"
_TITLE = re.compile(rf"{_FILE}([^/]+)", re.I)
_PAGE = re.compile(rf"(?:[/=]{_FILE}|Special:(?:FilePath|Redirect/file)/)([^/]+)$", re.I)
_STORED_FILE = re.compile(r"/wikipedia/commons/(?:thumb/)?\w/\w\w/([^/]+)")
_WIKIMEDIA = re.compile(r"(^|\.)wiki(media|pedia|data|voyage)\.org$")


def commons_name(cell: str) -> str:
    """Return the file's name if this is its title or any of its addresses on Commons."""
    if not (match := _TITLE.fullmatch(cell)):
        try:
            url = urlsplit(cell)
        except ValueError:
            return ""
        ours = {
            urlsplit(u).netloc for u in (settings.COMMONS_API_URL, *settings.COMMONS_FILE_HOSTS)
        }
        if not (url.netloc in ours or _WIKIMEDIA.search(url.hostname or "")):
            return ""
        parts = [unquote(part) for part in (url.fragment, url.path, *url.query.split("&"))]
        match = _STORED_FILE.match(parts[1]) or next(filter(None, map(_PAGE.search, parts)), None)
    # As MediaWiki spells a title, so that two addresses of one file are one picture.
    name = tidy(match[1].replace("_", " ")) if match else ""
    is_possible = len(name) <= MAX_TEXT and name.isprintable() and not {*name} & {*"|#<>[]{}"}
    initial = name[:1].title()  # Unlike `upper`, this leaves Georgian alone.
    return (initial + name[1:] if len(initial) == 1 else name) if is_possible else ""


def list_pictures(names: Iterable[tuple[int, str]], origin: ImportedPicture.Origin) -> None:
    """Have these files on Commons, by their places' ids, wait for the next fetch."""
    for part in batches(dict.fromkeys(names)):
        with transaction.atomic():
            alive = {*lock_rows(Place.objects.filter(pk__in={pk for pk, _ in part}))}
            ImportedPicture.objects.bulk_create(
                [
                    ImportedPicture(place_id=pk, name=n, origin=origin)
                    for pk, n in part
                    if pk in alive
                ],
                update_conflicts=True,
                unique_fields=["place", "name"],
                update_fields=["origin"],
            )


def add_picture(entry: ImportedPicture, content: bytes, credit: str, caption: str = "") -> bool:
    """Store it, in place of what the same entry gave before, unless a curator has decided that."""
    picture = Picture(place_id=entry.place_id, credit=credit, caption=caption)
    picture.image.save(f"picture{suffix_of(io.BytesIO(content))}", ContentFile(content), save=False)
    is_saved = False
    try:
        with transaction.atomic():
            if not lock_rows(Place.objects.filter(pk=entry.place_id)):
                return False
            entries = ImportedPicture.objects.filter(place=entry.place_id)
            entry = entries.filter(name=entry.name).first() or entry
            if entry.status == Status.ADDED and not entry.picture_id:
                return False
            if entry.origin != Origin.GRAPH:  # A person's choice takes the place of the machine's.
                Picture.objects.filter(imported__in=entries.filter(origin=Origin.GRAPH)).delete()
            picture.pk = entry.picture_id
            picture.save()
            entry.picture, entry.status, entry.problem = picture, Status.ADDED, ""
            entry.sha256 = _sha256(content)
            entry.save()
        is_saved = True
        return True
    finally:
        if not is_saved:
            picture.image.delete(save=False)


def count_pictures(file: IO[bytes]) -> int:
    """Return how many pictures it holds, if it is a zip."""
    try:
        with ZipFile(file) as archive:
            return sum(bool(_IS_PICTURE.search(name)) for name in archive.namelist())
    except archives.DAMAGE:
        return 0
    finally:
        file.seek(0)


@contextmanager
def open_pictures(path: Path | None, name: str, sheet: bytes) -> Iterator[ZipFile | None]:
    """Open the zip beside the sheet, or else the one that the sheet itself came in."""
    if path:
        if not path.is_file():
            raise ExpectedError(f"{path}: there is no such file. Give a zip of pictures.")
        with archives.checked_archive(path.name, path, MAX_ZIP_BYTES) as archive:
            yield archive
    elif name.lower().endswith(".zip") and is_zipfile(file := io.BytesIO(sheet)):
        with archives.checked_archive(name, file, MAX_ZIP_BYTES) as archive:
            yield archive
    else:
        yield None


@dataclass
class SheetPictures:
    sheet_name: str
    archive: ZipFile | None
    credit: str  # For the rows that give none.
    progress: Progress
    dry_run: bool

    def __post_init__(self) -> None:
        files = archives.visible_files(self.archive) if self.archive else []
        self._unused = {f.filename: f for f in files if _IS_PICTURE.search(f.filename)}
        self._by_path, self._by_stem = defaultdict(list), defaultdict(list)
        for file in self._unused.values():
            for ending in _endings(file.filename):
                self._by_path[ending].append(file)
            self._by_stem[fold(PurePosixPath(file.filename).stem)].append(file)
        self._faults: list[str] = []

    def take(self, rows: Sequence[tuple[Place, dict[str, str]]]) -> None:
        """Each place comes with the cells of its row."""
        on_commons, elsewhere, zipped = [], [], []
        for place, cells in rows:
            if self._by_stem and "picture" not in cells:
                stems = {fold(cells[c]) for c in ("source_id", "id", "name") if c in cells}
                zipped += [
                    (place, cells, f) for s in sorted(stems) for f in self._by_stem.get(s, ())
                ]
            for given in _ONE_OF_A_LIST.findall(cells.get("picture", "")):
                if name := commons_name(given):
                    on_commons.append((place.pk, name))
                elif len(files := self._files_at(given)) == 1:
                    zipped.append((place, cells, files[0]))
                elif files:
                    self._faults.append(f"“{given}” fits several files in the zip. Add its folder.")
                else:
                    elsewhere.append(given[:100])
        for place, cells, file in self.progress.over("Adding pictures", zipped) if zipped else ():
            self._unused.pop(file.filename, None)
            try:
                self.progress.count(f"pictures {self._add(place, cells, file)}")
            except PictureError as error:
                self._faults.append(f"{file.filename}, for {place}: {error}")
        if not self.dry_run:
            list_pictures(on_commons, Origin.SHEET)
        self._report(len(on_commons), elsewhere)

    def _files_at(self, given: str) -> list[ZipInfo]:
        """A cell may have a longer path than the zip, or be the file's address on a web site."""
        path = unquote(given.partition("?")[0]) if "://" in given else given
        return next((self._by_path[end] for end in _endings(path) if end in self._by_path), [])

    def _add(self, place: Place, cells: dict[str, str], file: ZipInfo) -> str:
        maker = tidy(cells.get("picture_credit", self.credit))
        credit = ", ".join(filter(None, [maker, tidy(cells.get("picture_licence", ""))]))
        caption = tidy(cells.get("picture_caption", ""))
        if not maker:
            raise PictureError("it has no credit. Give one for all, or a column “picture_credit”.")
        if max(len(credit), len(caption)) > MAX_TEXT:
            raise PictureError(f"its credit or caption is longer than {MAX_TEXT} characters.")
        content = self._read(file)
        name, digest = tidy(PurePosixPath(file.filename).name)[:MAX_TEXT], _sha256(content)
        entries = ImportedPicture.objects.filter(place=place.pk).select_related("picture")
        known = entries.filter(sha256=digest).first() or entries.filter(name=name).first()
        if known and known.status == Status.ADDED:
            if not (held := known.picture):
                return "left as a curator decided"
            if (known.sha256, held.credit, held.caption) == (digest, credit, caption):
                return "unchanged"
        entry = known or ImportedPicture(place_id=place.pk, origin=Origin.ZIP, name=name)
        if self.dry_run:
            suffix_of(io.BytesIO(content))
        elif not add_picture(entry, content, credit, caption):
            return "left as a curator decided"
        return "updated" if known else "added"

    def _read(self, file: ZipInfo) -> bytes:
        assert self.archive
        if file.file_size > MAX_PICTURE_BYTES:
            raise PictureError(f"a picture may be at most {MAX_PICTURE_BYTES // 2**20} MB.")
        try:
            return archives.read_member(self.archive, file.filename)
        except archives.DAMAGE:
            raise PictureError("it is damaged in the zip.") from None

    def _report(self, on_commons: int, elsewhere: list[str]) -> None:
        for fault in self._faults[:FAULTS_NAMED]:
            self.progress.note(fault)
        self.progress.count("pictures left out", len(self._faults))
        if elsewhere:
            self.progress.note(
                f"{self.sheet_name}: these pictures are not fetched, since they are not on "
                f"Wikimedia Commons. Send them in a zip beside the sheet: "
                f"{some_of(elsewhere, 5)}."
            )
        if self._unused:
            self.progress.note(f"No row names these pictures: {some_of([*self._unused])}.")
        waiting = ImportedPicture.objects.exclude(status=Status.ADDED)
        if on_commons and (self.dry_run or waiting.exists()):
            self.progress.note(
                f"{self.sheet_name}: pictures on Wikimedia Commons: {on_commons:,}. Get them after "
                "the import, under Fetch pictures or with the command fetch_pictures."
            )
            self.progress.link("Fetch the pictures", "live-pictures")


def _endings(path: str) -> list[str]:
    """Return "a/b/c.jpg", "b/c.jpg" and "c.jpg", as any system would compare them."""
    parts = re.split(r"[/\\]", tidy(path).casefold())[-10:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
