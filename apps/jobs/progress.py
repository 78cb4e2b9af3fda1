"""How long work tells its caller what it is doing."""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import TypedDict, TypeVar

from tqdm import tqdm

from apps.core.exceptions import Cancelled

T = TypeVar("T")


class Link(TypedDict):
    """The address is made when it is shown: loading the URLs would slow every command."""

    label: str
    view: str
    args: list[int | str]
    query: dict[str, int | str]


class Progress:
    """Collects progress in memory. A job's row and the terminal both show it from here."""

    def __init__(self) -> None:
        self.stage = ""
        self.done = 0
        self.total: int | None = None
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self.errors: list[str] = []
        self.links: list[Link] = []
        self.is_cancelled = False
        self.job_id: int | None = None  # Of the job that it belongs to, while that runs.

    def begin(self, stage: str, total: int | None = None) -> None:
        self.stage, self.done, self.total = stage, 0, total
        self._stop_if_cancelled()

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        self._stop_if_cancelled()

    def over(self, stage: str, items: Collection[T]) -> Iterator[T]:
        """Yield the items as one stage, a step each."""
        self.begin(stage, len(items))
        for item in items:
            yield item
            self.advance()

    def count(self, outcome: str, number: int = 1) -> None:
        if number:
            self.counts[outcome] += number

    def note(self, message: str) -> None:
        """Tell the user something that is no fault."""
        self.notes.append(message)

    def error(self, message: str) -> None:
        """Report one item that failed, while the rest go on."""
        self.errors.append(message)

    def link(self, label: str, view: str, /, *args: int | str, **query: int | str) -> None:
        """Lead from the job's page to what it made, or to the next step. `view` is a URL's name."""
        self.links.append(Link(label=label, view=view, args=[*args], query=query))

    def include(
        self, counts: Mapping[str, int], notes: Iterable[str], errors: Iterable[str]
    ) -> None:
        """Add what another worker reported of its part of the job."""
        self.counts.update(counts)
        for message in notes:
            self.note(message)
        for message in errors:
            self.error(message)

    def _stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise Cancelled


class TerminalProgress(Progress):
    """Also shows everything on stderr: a bar on a terminal, and a line per stage elsewhere."""

    def __init__(self) -> None:
        super().__init__()
        self._bar = tqdm(disable=True)

    def begin(self, stage: str, total: int | None = None) -> None:
        super().begin(stage, total)
        self.close()
        self._bar = tqdm(desc=stage, total=total, leave=False, disable=None)
        if self._bar.disable:
            self._say(f"{stage} ({total})" if total else stage)

    def advance(self, steps: int = 1) -> None:
        super().advance(steps)
        self._bar.update(steps)

    def note(self, message: str) -> None:
        super().note(message)
        self._say(message)

    def error(self, message: str) -> None:
        super().error(message)
        self._say(message)

    def close(self) -> None:
        self._bar.close()

    def _say(self, message: str) -> None:
        tqdm.write(message, file=sys.stderr)
