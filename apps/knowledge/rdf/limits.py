"""What a small RDF file could make the parser spend: it has no limits of its own, and crashes."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any
from xml.parsers import expat

MAX_DEPTH = 100
# Real dumps shrink some fifty times at best.
MAX_RATIO = 500
ANY_RATIO_BELOW_BYTES = 100 * 2**20
MAX_ENTITY_LENGTH = 1000
MAX_PROLOGUE_BYTES = 2**16
# The parser's own buffer, for all formats but XML. In JSON-LD a text may fill only half of it.
MAX_TOKEN_BYTES = 2**24
TOO_LONG = "one of its values or lines is too long: each may have at most 8 MB"

_TOO_DEEP = f"it may nest at most {MAX_DEPTH} levels deep"
# A triple term nests only as the last part of another, so those in one nest all end together.
_TERM_ENDS = re.compile(rb"(?:\)>>(?:\s++|#[^\r\n]*+)*+)++")
_NOT_BRACKETS = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"?|[^"{}\[\]]++)++', re.DOTALL)
_ENTITY = re.compile(rb'<!ENTITY[\s%]*+([^\s<]++)\s++"([^"]*+)"')


class LimitError(Exception):
    """The caller adds the file's name."""


class LimitedStream(io.RawIOBase):
    """The unpacked bytes of a file, until they are too many or their triple terms too deep."""

    def __init__(self, stream: io.BufferedReader, packed_bytes: int) -> None:
        self._stream = stream
        self._bytes_left = max(ANY_RATIO_BELOW_BYTES, MAX_RATIO * packed_bytes)
        self._tail = b""  # What the next read may carry on.

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            raise LimitError(f"it may unpack to at most {MAX_RATIO} times its size")
        text = self._tail + data
        self._tail = text[-2:]
        for ends in _TERM_ENDS.finditer(text):
            if ends[0].count(b")>>") > MAX_DEPTH or len(ends[0]) > 2**20:
                raise LimitError(_TOO_DEEP)
            if ends.end() >= len(text) - 2:
                self._tail = text[ends.start() :]
        buffer[: len(data)] = data
        return len(data)


def read_line(stream: io.BufferedReader) -> bytes:
    if len(line := stream.readline(MAX_TOKEN_BYTES)) == MAX_TOKEN_BYTES:
        raise LimitError(TOO_LONG)
    return line


def lines_of(stream: io.BufferedReader) -> Iterator[bytes]:
    while line := read_line(stream):
        yield line


def check_json(document: bytes) -> None:
    steps = (1 if bracket in b"{[" else -1 for bracket in _NOT_BRACKETS.sub(b"", document))
    if any(depth > MAX_DEPTH for depth in accumulate(steps)):
        raise LimitError(_TOO_DEEP)


def check_xml(stream: io.BufferedReader) -> None:
    """Also raises `ExpatError` for a document that is not well formed."""
    parser, depth, bytes_since_tag = expat.ParserCreate(), 0, 0

    def enter(*element: Any) -> None:
        nonlocal depth, bytes_since_tag
        bytes_since_tag = 0
        if (depth := depth + 1) > MAX_DEPTH:
            raise LimitError(_TOO_DEEP)

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    def end_prologue() -> None:
        if parser.CurrentByteIndex > MAX_PROLOGUE_BYTES:
            raise LimitError(f"its DOCTYPE must end within {MAX_PROLOGUE_BYTES // 1024} KB")

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EndDoctypeDeclHandler = end_prologue
    _check_entities(prologue := stream.read(MAX_PROLOGUE_BYTES))
    parser.Parse(prologue)
    while block := stream.read(2**20):
        if (bytes_since_tag := bytes_since_tag + len(block)) > MAX_TOKEN_BYTES:
            raise LimitError(TOO_LONG)
        parser.Parse(block)
    parser.Parse(b"", True)


def _check_entities(prologue: bytes) -> None:
    """The RDF parser spells out every entity, even one that is unused, repeated or in a comment."""
    lengths: dict[bytes, int] = {}
    for name, value in _ENTITY.findall(prologue):
        used = re.findall(rb"&([^&;]++);", value)
        lengths[name] = len(value) + sum(lengths.get(other, 0) for other in used)
        if lengths[name] > MAX_ENTITY_LENGTH:
            raise LimitError(f"an XML entity may hold at most {MAX_ENTITY_LENGTH:,} characters")
