"""The last cell of an exported row, which says what its other cells held when it was exported.

It reads "row:1c291ca3 name:5e237e06 city:0d4a1185": a digest of the site and the item, and one of
each filled cell. So an export needs no record on the site, and never expires.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from zlib import crc32

from django.db.models import Model
from django.utils.crypto import salted_hmac

from apps.catalog.models import Musician, Place, Track
from apps.core.formats.grids import FORMULA
from apps.core.names import tidy

COLUMN = "as_exported"
# The column that says which item an exported row is.
KEYS: dict[type[Model], str] = {Place: "uuid", Track: "audio_hash", Musician: "id"}
# No import writes these.
READ_ONLY = {COLUMN, *KEYS.values(), "file", "duration_s", "profile"}
READ_ONLY |= {"suggested_sensitivity", "suggested_voice", "claimed_licence"}

_NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d+)?")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")

Digests = dict[str, str]


def digests(cells: Mapping[str, object]) -> Digests:
    return {
        column: digest
        for column, cell in cells.items()
        if column not in READ_ONLY and (digest := _cell_digest(cell))
    }


def stamp(key: object, cells: Mapping[str, object]) -> str:
    return " ".join([_seal(key), *(f"{c}:{digest}" for c, digest in digests(cells).items())])


def read(key: object, cell: str) -> Digests | None:
    """Return the digests, or None if another site made the stamp, or made it for another row."""
    seal, *parts = cell.split()
    return dict(part.partition(":")[::2] for part in parts) if seal == _seal(key) else None


def _seal(key: object) -> str:
    return f"row:{_digest(f'{_site()} {key}'.lower())}"


@cache
def _site() -> str:
    return salted_hmac(__name__, "site").hexdigest()


@lru_cache(4096)  # Most columns repeat a few values.
def _cell_digest(cell: object) -> str:
    return (text := _plain(cell)) and _digest(text)


def _digest(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def _plain(cell: object) -> str:
    """Leave out what a spreadsheet changes by itself: spacing, guards and a number's spelling."""
    if cell is None:
        return ""
    if isinstance(cell, int | float):
        return f"{cell:z.6f}"
    text = str(cell)
    text = tidy(_CONTROL.sub("", text.lstrip("'") if FORMULA.match(text) else text))
    return f"{float(text.replace(',', '.')):z.6f}" if _NUMBER.fullmatch(text) else text
