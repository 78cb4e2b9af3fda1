"""CSV, with any usual separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from apps.core.formats.tables import CellError
from apps.core.formats.text import Text

SEPARATORS = ",;\t|"


# The default is less than a long description, or a polygon's outline, and the file has a limit.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class DelimitedText:
    text: Text
    separator: str

    def top(self) -> Iterator[list[str]]:
        return self._split(io.StringIO(self.text.read(100_000), newline=""), strict=False)

    def records(self) -> Iterator[list[str]]:
        try:
            yield from self._split(self.text.lines(), strict=True)
        except csv.Error as error:
            raise CellError(
                f"a quotation mark is out of place or never closed ({error})."
            ) from error

    def fault(self, record: list[str], width: int) -> str | None:
        if len(record) == 1 and width > 2:
            return (
                f"“{record[0][:40]}” stands alone, like a note. "
                f"Remove it, or end it with “{self.separator}” if it is data."
            )
        if any(record[width:]):
            return (
                f"it has more cells than the header's {width}. "
                f"Put quotes round any text that holds “{self.separator}”."
            )
        return None

    def notes(self) -> list[str]:
        return []

    def _split(self, lines: Iterable[str], *, strict: bool) -> Iterator[list[str]]:
        # Spaces after a closing quotation mark are harmless, but strict reading would refuse them.
        spaces = re.compile(rf'("(?<!"")(?:"")*) +(?=[{re.escape(self.separator)}\r\n]|$)')
        lines = (spaces.sub(r"\1", line) if '" ' in line else line for line in lines)
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        return ([cell.strip() for cell in record] for record in reader)
