"""Streaming the triples of an RDF file. The parser has no way to fetch anything."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from xml.parsers import expat

from pyoxigraph import Quad, RdfFormat, parse

from apps.jobs.errors import ExpectedError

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

    In N-Triples and N-Quads each line stands alone, so a broken one goes to `on_broken` and the
    rest are read. In the other formats a fault changes the meaning of what follows it.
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
        except OSError as error:
            raise ExpectedError(f"{self.name}: {error.strerror or error}.") from error

    def _open(self) -> io.BufferedReader:
        with self.path.open("rb") as file:
            start = file.read(8)
        opener = next((o for magic, o in OPENERS.items() if start.startswith(magic)), open)
        return opener(self.path, "rb")

    def _parse(self, stream: "_CountedLines") -> Iterator[Quad]:
        try:
            stream.skip_byte_order_mark()
            if self.format in (RdfFormat.N_TRIPLES, RdfFormat.N_QUADS):
                yield from self._parse_lines(stream)
            else:
                if self.format == RdfFormat.RDF_XML:
                    self._check_xml()
                yield from parse(stream, self.format, base_iri="file:///")  # type: ignore[arg-type]
        except SyntaxError as error:
            cause = f"not valid {self.format.name}: {_cause(error)}"
            raise ExpectedError(self._at(error.lineno or stream.line, cause)) from error
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            cause = f"the file is cut short or damaged ({error})"
            raise ExpectedError(self._at(stream.line, cause)) from error

    def _check_xml(self) -> None:
        """The RDF parser takes a document that stops between two elements for a whole one."""
        with self._open() as stream:
            try:
                expat.ParserCreate().ParseFile(stream)
            except expat.ExpatError as error:
                fault = SyntaxError(expat.ErrorString(error.code))
                fault.lineno = error.lineno
                raise fault from error

    def _parse_lines(self, stream: "_CountedLines") -> Iterator[Quad]:
        good = broken = 0
        first_fault: SyntaxError | None = None
        while broken < max(good, HOPELESS_AFTER):
            first_line = stream.line
            if not (block := stream.read_whole_lines(BLOCK_BYTES)):
                break
            try:
                quads = list(parse(block, self.format))
            except SyntaxError:
                quads = []
                for number, line in enumerate(block.splitlines(keepends=True), first_line):
                    try:
                        quads += list(parse(line, self.format))
                    except SyntaxError as fault:
                        fault.lineno = number
                        first_fault = first_fault or fault
                        if (good or quads) and not line.endswith((b"\n", b"\r")):
                            raise EOFError("its last line is unfinished") from fault
                        broken += 1
                        self.on_broken(self._at(number, _cause(fault)))
            good += len(quads)
            yield from quads
        if first_fault and (broken > good or broken >= max(good, HOPELESS_AFTER)):
            raise first_fault

    def _at(self, line: int, cause: str) -> str:
        return f"{self.name}, line {line}: {cause.rstrip('.')}."


def _cause(error: SyntaxError) -> str:
    message = re.sub(r"^Parser error (?:at|between) line [^:]*: ", "", error.msg)
    return "".join(c if c.isprintable() else "?" for c in message[:200])


class _CountedLines:
    """Knows how far reading has come, for the faults that carry no line of their own."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self.stream = stream
        self.line = 1

    def skip_byte_order_mark(self) -> None:
        if self.stream.peek(3).startswith(codecs.BOM_UTF8):
            self.stream.read(3)

    def read(self, size: int = -1) -> bytes:
        data = self.stream.read1(size)
        self.line += data.count(b"\n")
        return data

    def read_whole_lines(self, size: int) -> bytes:
        data = self.read(size) + (rest := self.stream.readline())
        self.line += rest.count(b"\n")
        return data
