"""Text in an encoding that nobody has named."""

import io
import re
from collections import deque
from collections.abc import Iterator

import chardet

from apps.core.exceptions import ExpectedError

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")


def encoding_of(data: bytes) -> str:
    return chardet.detect(data, max_bytes=len(data) or 1)["encoding"] or "utf-8"


class Text:
    """Decodes as it is read: as one string, a file can take four times its size."""

    def __init__(self, name: str, data: bytes, kind: str) -> None:
        self._data, self._encoding = data, encoding_of(data)
        try:
            deque(self._open(), maxlen=0)
        except UnicodeError as error:
            raise ExpectedError(
                f"{name}: this is not {kind} text. Save it as {kind} in UTF-8."
            ) from error

    def read(self, characters: int = -1) -> str:
        return _CONTROL.sub("", self._open().read(characters))

    def lines(self) -> Iterator[str]:
        return (_CONTROL.sub("", line) for line in self._open())

    def _open(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), self._encoding, newline="")
