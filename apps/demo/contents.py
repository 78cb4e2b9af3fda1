"""What the demo holds, read from the files in data/."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DATA_DIR = Path(__file__).with_name("data")
FACTS = DATA_DIR / "facts.ttl"
FACTS_SOURCE = "Demo facts"
APPROVED_PLACE = "Père Lachaise Cemetery"


@dataclass(frozen=True)
class Piece:
    title: str
    score: str  # A path in the music21 corpus.
    genre: str
    instruments: list[str]  # From the top part down. The last also plays any further parts.
    crotchets_per_minute: float
    tags: str
    composer: str = ""  # A key of `musicians()`, or nothing for a traditional tune.
    tune: int | None = None  # Its number in a file of many.
    first_bar: int = 1


def places() -> list[dict[str, Any]]:
    """Return each place's fields, and its tags."""
    return _read("places")["place"]


def walks() -> list[dict[str, Any]]:
    """Return each walk's fields, and its stops as [place's name, seconds] pairs."""
    return _read("walks")["walk"]


def musicians() -> dict[str, dict[str, str]]:
    return _read("musicians")


def pieces() -> list[Piece]:
    return [Piece(**fields) for fields in _read("pieces")["piece"]]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA_DIR / f"{name}.toml").read_text(encoding="utf-8"))
