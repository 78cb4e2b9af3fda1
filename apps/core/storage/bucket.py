"""Media in an S3-compatible bucket, which every machine of a site shares."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File, locks
from storages.backends.s3 import S3Storage

from apps.core.storage.base import CHUNK_BYTES, MediaStorage, StorageError, StoredFile
from apps.core.storage.integrity import move_into_place
from apps.core.storage.owners import MARK
from apps.core.storage.scratch import kept_copies, opened, scratch_folder


class BucketStorage(MediaStorage, S3Storage):
    file_overwrite = False
    # Should the bucket ever be opened to the web, an upload is still no page.
    object_parameters = {"ContentType": "application/octet-stream"}
    client_config = Config(
        defaults_mode="standard",  # "auto" would ask the machine's metadata service for a region.
        connect_timeout=5,
        read_timeout=30,
        max_pool_connections=64,
        # Not every S3-compatible server knows Amazon's newer checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )

    def __str__(self) -> str:
        return f"the bucket {self.bucket_name}"

    @cached_property
    def connection(self) -> Any:
        """One for all threads, as its client is thread-safe and costs megabytes to make."""
        return super().connection

    def put(self, name: str, content: IO[bytes]) -> None:
        with self._reaching():
            S3Storage._save(self, name, File(content))

    def exists(self, name: str) -> bool:
        with self._reaching():
            return super().exists(name)

    def is_intact(self, name: str, size: int | None = None) -> bool:
        """A bucket guards its objects' bytes itself, which spares downloading each of them."""
        if size is None:
            return super().is_intact(name)
        try:
            return self.stat(name).size == size
        except FileNotFoundError:
            return False

    def delete_unchecked(self, name: str) -> None:
        with self._reaching():
            super().delete_unchecked(name)

    def chunks(self, name: str) -> Iterator[bytes]:
        with self._reaching(), closing(self.bucket.Object(name).get()["Body"]) as body:
            yield from body.iter_chunks(CHUNK_BYTES)

    def part(self, name: str, start: int, stop: int) -> bytes:
        with self._reaching():
            reply = self.bucket.Object(name).get(Range=f"bytes={start}-{stop - 1}")
            return reply["Body"].read()

    def stat(self, name: str) -> StoredFile:
        with self._reaching():
            found = self.bucket.Object(name)
            return StoredFile(name, found.content_length, found.last_modified)

    def walk(self, folder: str = "") -> Iterator[StoredFile]:
        with self._reaching():
            for found in self.bucket.objects.filter(Prefix=folder and f"{folder}/"):
                # Some consoles make an object of each folder.
                if not found.key.endswith("/") and found.key != MARK:
                    yield StoredFile(found.key, found.size, found.last_modified)

    def delete_folder(self, folder: str) -> None:
        self.check_owner()
        for file in list(self.walk(folder)):
            self.delete_unchecked(file.name)

    @contextmanager
    def local_paths(self, names: Sequence[str]) -> Iterator[list[Path]]:
        with scratch_folder() as folder:
            paths = [folder / str(n) / PurePosixPath(name).name for n, name in enumerate(names)]
            for name, path in zip(names, paths, strict=True):
                if name:
                    self._download(name, path)
            yield paths

    def lasting_path(self, name: str) -> Path:
        path = kept_copies() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with opened(path.parent) as descriptor:
            locks.lock(descriptor, locks.LOCK_EX)  # One process fetches it, and the others wait.
            if not path.exists():
                with self.local_path(name) as draft:
                    earlier = list(path.parent.iterdir())
                    move_into_place(draft, path)
                for copy in earlier:
                    copy.unlink()
        return path

    def _download(self, name: str, path: Path) -> None:
        try:
            path.parent.mkdir()
            with path.open("wb") as file:
                file.writelines(self.chunks(name))
        except FileNotFoundError:
            path.unlink()
        except OSError as error:
            raise StorageError(f"A file could not be fetched: {error.strerror}.") from error

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError) as error:
            code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
            if code in {"404", "NoSuchKey"}:
                raise FileNotFoundError from error
            raise StorageError(f"The bucket {self.bucket_name} cannot be used: {error}") from error
