"""Writing a bundle's zip, a chunk at a time."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NoReturn
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import msgspec

from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.guides.bundles.contents import Contents
from apps.jobs.progress import Progress


def check_size(contents: Contents, max_bytes: int) -> int:
    """Refuse what is too large or has lost a file, before any of it is read."""
    total = 0
    for path, name in contents.media.items():
        try:
            total += media.size(name) if name else _lost(path)
        except FileNotFoundError:
            _lost(path)
        if total > max_bytes:
            raise ExpectedError(
                f"A bundle may hold {max_bytes / 10**9:g} GB. Take fewer tracks for each place, "
                "or split the walk."
            )
    return total


def pack(contents: Contents, edition: Mapping[str, Any], target: Path, progress: Progress) -> None:
    """Write the zip. The manifest has the `edition`'s version and dates."""
    built_at = edition["built_at"]
    files = {}
    with ZipFile(target, "w") as archive:
        for path, name in progress.over(f"Packing {contents.bundle}", contents.media.items()):
            try:  # Audio and pictures are compressed already, and a player can seek in them so.
                files[path] = _add(archive, path, media.chunks(name), built_at, ZIP_STORED)
            except FileNotFoundError:
                _lost(path)
        for path, text in contents.texts():
            files[path] = _add(archive, path, [text], built_at)
        manifest = msgspec.json.encode({**edition, **contents.description, "files": files})
        files["manifest.json"] = _add(
            archive, "manifest.json", [msgspec.json.format(manifest)], built_at
        )
        sums = "".join(f"{file['sha256']}  {path}\n" for path, file in files.items())
        _add(archive, "SHA256SUMS", [sums.encode()], built_at)


def _add(
    archive: ZipFile, path: str, chunks: Iterable[bytes], at: datetime, method: int = ZIP_DEFLATED
) -> dict[str, Any]:
    member, digest = ZipInfo(path, at.timetuple()[:6]), hashlib.sha256()
    member.compress_type, member.external_attr = method, 0o100644 << 16
    with archive.open(member, "w") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    return {"sha256": digest.hexdigest(), "size_bytes": member.file_size}


def _lost(path: str) -> NoReturn:
    kind, item_id = path.partition(".")[0].split("/")
    noun = "track" if kind == "audio" else kind.removesuffix("s")
    raise ExpectedError(f"The file of {noun} {item_id} is missing. Run `check_data`.") from None
