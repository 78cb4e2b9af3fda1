"""What placemusic needs of a storage, beyond Django's own methods."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple

from django.core.files import File
from django.core.files.storage import Storage

from apps.core.exceptions import ExpectedError
from apps.core.storage.integrity import is_altered, sha256_of, with_checksum
from apps.core.storage.owners import MARK, database_id

CHUNK_BYTES = 2**20


class StorageError(ExpectedError):
    """The disk is full, or the bucket is out of reach. It says nothing of any one file."""


class ForeignMediaError(StorageError):
    def __init__(self, media: "MediaStorage") -> None:
        super().__init__(
            f"The media in {media} belongs to another database, so it is left alone. Check "
            "PLACEMUSIC_DATABASE_URL, PLACEMUSIC_DATA_DIR and PLACEMUSIC_S3_BUCKET. If they are "
            "right, `placemusic adopt_media` gives the media to this database."
        )


class StoredFile(NamedTuple):
    name: str
    size: int
    written_at: datetime


class MediaStorage(Storage, ABC):
    """A file is whole or absent, and durable by the time that it is stored."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        """Store a file field's content, under a free name that holds its checksum."""
        file = content if isinstance(content, File) else File(content, name)
        return super().save(with_checksum(name or str(file.name), file.chunks()), file, max_length)

    def save_draft(self, name: str, draft: Path) -> str:
        """Do as `save` with a file in a scratch folder, which is then of no more use."""
        with draft.open("rb") as file:
            return self.save(name, file)

    def _save(self, name: str, content: IO[bytes]) -> str:
        content.seek(0)
        self.put(name, content)
        return name

    def is_intact(self, name: str, size: int | None = None) -> bool:
        """Whether the file is there, as it was stored. `size` is what it had then, if known."""
        try:
            return not is_altered(name, sha256_of(self.chunks(name)))
        except OSError:
            return False

    def owners(self) -> set[datetime]:
        """Return the id of its database: none if it is unmarked, and two during a restore."""
        try:
            return set(map(datetime.fromisoformat, b"".join(self.chunks(MARK)).decode().split()))
        except (FileNotFoundError, ValueError):  # A damaged mark says no more than a missing one.
            return set()
        except OSError as error:
            raise StorageError(f"The media in {self} cannot be read: {error.strerror}.") from error

    def mark_owners(self, database_ids: Iterable[datetime]) -> None:
        self.put(MARK, io.BytesIO("".join(f"{one.isoformat()}\n" for one in database_ids).encode()))

    def check_owner(self) -> None:
        if (owners := self.owners()) and database_id() not in owners:
            raise ForeignMediaError(self)

    def delete(self, name: str) -> None:
        self.check_owner()  # The media may have changed hands since this process began.
        self.delete_unchecked(name)

    def delete_unchecked(self, name: str) -> None:
        """For a caller that has made sure whose the file is."""
        super().delete(name)

    @abstractmethod
    def put(self, name: str, content: IO[bytes]) -> None:
        """Store the content under exactly this name, in place of any file that has it."""

    @abstractmethod
    def chunks(self, name: str) -> Iterator[bytes]:
        """Yield a file's bytes, or raise FileNotFoundError before the first."""

    @abstractmethod
    def walk(self, folder: str = "") -> Iterator[StoredFile]:
        """Yield every file in a folder and below it, in no order, but for the owner's mark."""

    @abstractmethod
    def delete_folder(self, folder: str) -> None: ...

    @abstractmethod
    def local_paths(self, names: Sequence[str]) -> AbstractContextManager[list[Path]]:
        """Lend paths to read, which end as the names do. That of a lost file leads nowhere."""

    @abstractmethod
    def lasting_path(self, name: str) -> Path:
        """Return a path that this machine's processes share, until the folder has a newer file."""

    @contextmanager
    def local_path(self, name: str) -> Iterator[Path]:
        with self.local_paths([name]) as (path,):
            yield path
