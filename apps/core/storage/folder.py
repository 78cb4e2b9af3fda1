"""Media in the data folder."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from django.core.files.storage import FileSystemStorage

from apps.core.storage import scratch
from apps.core.storage.base import CHUNK_BYTES, MediaStorage, StorageError, StoredFile
from apps.core.storage.integrity import move_into_place, with_checksum
from apps.core.storage.owners import MARK


class FolderStorage(MediaStorage, FileSystemStorage):
    def __str__(self) -> str:
        return str(self.location)

    def put(self, name: str, content: IO[bytes]) -> None:
        with _storing(), scratch.scratch_folder() as folder:
            with (draft := folder / "draft").open("wb") as file:
                shutil.copyfileobj(content, file, CHUNK_BYTES)
            move_into_place(draft, Path(self.path(name)))

    def save_draft(self, name: str, draft: Path) -> str:
        """It is on the same disk, so it need not be copied."""
        with _storing():
            name = self.get_available_name(with_checksum(name, _chunks(draft)))
            move_into_place(draft, Path(self.path(name)))
        return name

    def chunks(self, name: str) -> Iterator[bytes]:
        yield from _chunks(Path(self.path(name)))

    def walk(self, folder: str = "") -> Iterator[StoredFile]:
        try:
            entries = list(os.scandir(self.path(folder)))
        except FileNotFoundError:
            return
        for entry in entries:
            name = f"{folder}/{entry.name}" if folder else entry.name
            if name in {MARK, scratch.NAME, "lost+found"}:
                continue
            if not entry.is_dir():
                with suppress(FileNotFoundError):
                    stat = entry.stat()
                    yield StoredFile(name, stat.st_size, datetime.fromtimestamp(stat.st_mtime, UTC))
            else:
                yield from self.walk(name)

    def delete_folder(self, folder: str) -> None:
        self.check_owner()
        shutil.rmtree(self.path(folder), ignore_errors=True)

    @contextmanager
    def local_paths(self, names: Sequence[str]) -> Iterator[list[Path]]:
        yield [Path(self.path(name)) for name in names]

    def lasting_path(self, name: str) -> Path:
        return Path(self.path(name))


@contextmanager
def _storing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"A file could not be stored: {error.strerror}.") from error


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
