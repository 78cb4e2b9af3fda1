"""Passing a bucket's file on to a browser, with Range, as Starlette does for a local one."""

import hashlib
import re
from collections.abc import AsyncIterator
from email.utils import formatdate

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from apps.core.storage.bucket import BucketStorage

# Each is a request of its own, so a paused player holds no connection to the bucket.
PART_BYTES = 512 * 2**10
_ONE_RANGE = re.compile(r"bytes=(?=.*\d)(\d{0,30})-(\d{0,30})", re.IGNORECASE)


async def response_for(
    request: Request, bucket: BucketStorage, name: str, headers: MutableHeaders
) -> Response:
    try:
        file = await run_in_threadpool(bucket.stat, name)
    except FileNotFoundError:
        return Response(status_code=404)
    headers["Accept-Ranges"] = "bytes"
    headers["Last-Modified"] = modified = formatdate(file.written_at.timestamp(), usegmt=True)
    headers["ETag"] = etag = f'"{hashlib.sha256(name.encode()).hexdigest()[:32]}"'

    is_same_file = request.headers.get("If-Range", etag) in {etag, modified}
    asked = asked_bytes(request.headers.get("Range", ""), file.size) if is_same_file else None
    if asked is None:
        status, asked = 200, range(file.size)
    elif asked:
        status = 206
        headers["Content-Range"] = f"bytes {asked[0]}-{asked[-1]}/{file.size}"
    else:
        return Response(status_code=416, headers={"Content-Range": f"bytes */{file.size}"})
    headers["Content-Length"] = str(len(asked))
    if request.method == "HEAD":
        return Response(status_code=status, headers=headers)
    return StreamingResponse(_parts(bucket, name, asked), status, headers)


def asked_bytes(header: str, size: int) -> range | None:
    """Return the positions that a Range header asks for, which are none if it is past the end.

    None means the whole file, which HTTP allows for several ranges or a header that is not one.
    """
    if not (found := _ONE_RANGE.fullmatch(header)):
        return None
    first, last = found.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(size)[int(first) : int(last) + 1 if last else None]


async def _parts(bucket: BucketStorage, name: str, asked: range) -> AsyncIterator[bytes]:
    for start in asked[::PART_BYTES]:
        yield await run_in_threadpool(bucket.part, name, start, min(start + PART_BYTES, asked.stop))
