"""Reading past a fault. Each function gives runs of triples, and the faults between them."""

import re
from collections.abc import Iterable, Iterator

from pyoxigraph import Quad, RdfFormat, parse

BASE_IRI = "file:///"

Salvaged = Iterator[list[Quad] | SyntaxError]

_END = re.compile(rb"\.\s*\n")
_COMMENT = re.compile(rb"(?:^|\s)#")


def salvage_lines(blocks: Iterable[tuple[int, bytes]], form: RdfFormat) -> Salvaged:
    """Read N-Triples or N-Quads from blocks of whole lines, each with its first line's number."""
    has_triples = False
    for first_line, block in blocks:
        try:
            yield (quads := list(parse(block, form)))
            has_triples |= bool(quads)
        except SyntaxError:
            for number, line in enumerate(block.splitlines(keepends=True), first_line):
                try:
                    yield (quads := list(parse(line, form)))
                    has_triples |= bool(quads)
                except SyntaxError as fault:
                    if has_triples and not line.endswith((b"\n", b"\r")):
                        raise EOFError("its last line is unfinished") from fault
                    fault.lineno = number
                    yield fault


def salvage_turtle(lines: Iterable[bytes]) -> Salvaged:
    """Read Turtle a statement at a time, so that an unclosed quote spoils no other."""
    directives, reported = b"", 0
    for first_line, statement, is_finished in _statements(lines):
        while statement:
            # The directives share the first line, which keeps the numbers of the others.
            parser = parse(directives + b"".join(statement), RdfFormat.TURTLE, base_iri=BASE_IRI)
            quads: list[Quad] = []
            try:
                quads.extend(parser)
                read = len(statement)
            except SyntaxError as fault:
                faulty = (fault.lineno or 1) - 1
                fault.lineno = first_line + faulty
                read = _next_subject(statement, max(faulty, 1))
                if read == len(statement) and not is_finished:
                    raise  # The file is cut short.
                if fault.lineno != reported:
                    reported = fault.lineno
                    yield fault
            yield quads
            first_line, statement = first_line + read, statement[read:]
            prefixes = (f"PREFIX {name}: <{iri}> " for name, iri in parser.prefixes.items())
            directives = f"BASE <{parser.base_iri}> {''.join(prefixes)}".encode()


def _statements(lines: Iterable[bytes]) -> Iterator[tuple[int, list[bytes], bool]]:
    """Cut where a line surely ends a statement. Two statements left together do no harm."""
    first_line, statement, long_quotes = 1, [], 0
    for line in lines:
        statement.append(line)
        long_quotes += line.count(b'"""')
        if _END.search(line) and not long_quotes % 2 and not _COMMENT.search(line):
            yield first_line, statement, True
            first_line, statement = first_line + len(statement), []
    yield first_line, statement, False


def _next_subject(statement: list[bytes], start: int) -> int:
    """An indented line carries on what went before it."""
    unindented = (i for i in range(start, len(statement)) if not statement[i][:1].isspace())
    return next(unindented, len(statement))
