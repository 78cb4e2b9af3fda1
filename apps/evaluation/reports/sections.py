"""What a report is made of, and how its figures are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apps.evaluation.statistics.estimates import Estimate

TOO_LITTLE = "Too little data"

Style = Callable[[float], str]
decimal: Style = "{:z.3f}".format
percent: Style = "{:z.0%}".format
points: Style = "{:z.1f}".format


@dataclass(frozen=True)
class Link:
    text: str
    url: str


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]  # Text, counts and, first in a row, links.


@dataclass(frozen=True)
class Plot:
    source: str  # A data: address, so that a saved report is whole.
    description: str


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    table: Table | None = None
    plots: Sequence[Plot | None] = ()
    finding: str = ""
    weights: dict[str, int] | None = None  # For a curator to adopt.


def interval(estimate: "Estimate | None", style: Style = decimal) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return TOO_LITTLE
    return f"{style(estimate.low)} to {style(estimate.high)}"


def figure(estimate: "Estimate | None", style: Style = decimal) -> str:
    """Return "0.683 (0.653 to 0.712)", or as much of that as is known."""
    if estimate is None:
        return TOO_LITTLE
    return style(estimate.value) + (
        "" if estimate.low is None else f" ({interval(estimate, style)})"
    )


def p_value(p: float | None) -> str:
    if p is None:
        return TOO_LITTLE
    return "< 0.001" if p < 0.001 else decimal(p)


def no_answers() -> list[Section]:
    finding = f"{TOO_LITTLE}: nobody has answered yet. Open the study and share its link."
    return [Section("Results", finding=finding)]
