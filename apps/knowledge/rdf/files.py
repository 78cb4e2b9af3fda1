"""Streaming the triples of an RDF file. The parser has no way to fetch anything."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from apps.core.exceptions import ExpectedError
from apps.knowledge.rdf import limits
from apps.knowledge.rdf.recovery import BASE_IRI, Salvaged, salvage_lines, salvage_turtle

FORMATS = {
    ".nt": RdfFormat.N_TRIPLES,
    ".nq": RdfFormat.N_QUADS,
    ".ttl": RdfFormat.TURTLE,
    ".trig": RdfFormat.TRIG,
    ".n3": RdfFormat.N3,
    ".rdf": RdfFormat.RDF_XML,
    ".owl": RdfFormat.RDF_XML,
    ".xml": RdfFormat.RDF_XML,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
}
OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
BLOCK_BYTES = 1 << 18
# With this many broken lines and fewer good ones, a file is something other than it claims.
HOPELESS_AFTER = 1000


class RdfFile:
    """Iterating gives the triples, or raises an `ExpectedError` with the line and the cause.

    In N-Triples, N-Quads and Turtle each statement stands alone, so a broken one goes to
    `on_broken` and the rest are read. In the other formats a fault changes the meaning of what
    follows it.
    """

    def __init__(self, path: Path, on_broken: Callable[[str], None], name: str = "") -> None:
        self.path = path
        self.name = name or str(path)
        self.on_broken = on_broken
        suffixes = [suffix for suffix in map(str.lower, path.suffixes) if suffix in FORMATS]
        self.format = FORMATS[suffixes[-1]] if suffixes else RdfFormat.TURTLE

    def __iter__(self) -> Iterator[Quad]:
        try:
            with self._open() as stream:
                yield from self._parse(_CountedLines(stream))
        except limits.LimitError as error:
            raise ExpectedError(f"{self.name}: {error}.") from error
        except MemoryError as error:
            if "buffer" not in str(error):  # So the parser words its limit on a token.
                raise
            raise ExpectedError(f"{self.name}: {limits.TOO_LONG}.") from error
        except (EOFError, zlib.error, lzma.LZMAError) as error:
            raise ExpectedError(self._at(1, _damage(error))) from error
        except OSError as error:
            raise ExpectedError(f"{self.name}: {error.strerror or error}.") from error

    @contextmanager
    def _open(self) -> Iterator[io.BufferedReader]:
        with self.path.open("rb") as file:
            start = file.read(8)
        opener = next((o for magic, o in OPENERS.items() if start.startswith(magic)), open)
        with opener(self.path, "rb") as unpacked:
            limited = limits.LimitedStream(unpacked, self.path.stat().st_size)
            stream: io.BufferedReader = io.BufferedReader(limited, BLOCK_BYTES)
            if stream.peek(3).startswith(codecs.BOM_UTF8):
                stream.read(3)
            yield stream

    def _parse(self, stream: "_CountedLines") -> Iterator[Quad]:
        try:
            if self.format in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
                yield from self._tolerate(salvage_lines(stream.blocks(), self.format))
            elif self.format == RdfFormat.TURTLE:
                yield from self._parse_turtle(stream)
            else:
                if self.format == RdfFormat.RDF_XML:
                    self._check_xml()
                elif self.format == RdfFormat.JSON_LD:
                    with self._open() as whole:  # The parser holds more than this.
                        limits.check_json(whole.read())
                yield from parse(stream, self.format, base_iri=BASE_IRI)  # type: ignore[arg-type]
        except SyntaxError as error:
            cause = f"not valid {self.format.name}: {_cause(error)}"
            raise ExpectedError(self._at(error.lineno or stream.line, cause)) from error
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise ExpectedError(self._at(stream.line, _damage(error))) from error

    def _check_xml(self) -> None:
        """The RDF parser takes a document that stops between two elements for a whole one."""
        with self._open() as stream:
            try:
                limits.check_xml(stream)
            except expat.ExpatError as error:
                fault = SyntaxError(expat.ErrorString(error.code))
                fault.lineno = error.lineno
                raise fault from error

    def _parse_turtle(self, stream: "_CountedLines") -> Iterator[Quad]:
        """Only a file with a fault pays for being read again, a statement at a time."""
        given = 0
        try:
            for quad in parse(stream, self.format, base_iri=BASE_IRI):  # type: ignore[arg-type]
                given += 1
                yield quad
        except SyntaxError:
            with self._open() as again:
                salvaged = salvage_turtle(limits.lines_of(again))
                yield from islice(self._tolerate(salvaged), given, None)

    def _tolerate(self, salvaged: Salvaged) -> Iterator[Quad]:
        good = broken = 0
        first_fault: SyntaxError | None = None
        for found in salvaged:
            if isinstance(found, SyntaxError):
                broken, first_fault = broken + 1, first_fault or found
                self.on_broken(self._at(found.lineno or 1, _cause(found)))
                if broken > max(good, HOPELESS_AFTER):
                    break
            else:
                good += len(found)
                yield from found
        if first_fault and broken > good:
            raise first_fault

    def _at(self, line: int, cause: str) -> str:
        return f"{self.name}, line {line}: {cause.rstrip('.')}."


def _damage(error: Exception) -> str:
    return f"the file is cut short or damaged ({error})"


def _cause(error: SyntaxError) -> str:
    message = re.sub(r"^Parser error (?:at|between) line [^:]*: ", "", error.msg)
    return "".join(c if c.isprintable() else "?" for c in message[:200])


class _CountedLines:
    """Knows how far reading has come, for the faults that carry no line of their own."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.stream = stream
        self.line = 1

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read1(size)
        self.line += data.count(b"\n")
        return data

    def blocks(self) -> Iterator[tuple[int, bytes]]:
        """Yield whole lines, many at a time, with the number of the first."""
        while block := self.stream.read1(BLOCK_BYTES) + limits.read_line(self.stream):
            first_line = self.line
            self.line += block.count(b"\n")
            yield first_line, block
