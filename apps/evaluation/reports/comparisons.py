"""The tables and tests that several kinds of study share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import ceil

from apps.evaluation.models import Step
from apps.evaluation.reports import plots
from apps.evaluation.reports.responses import by_person
from apps.evaluation.reports.sections import (
    TOO_LITTLE,
    Plot,
    Section,
    Style,
    Table,
    decimal,
    figure,
    interval,
    p_value,
    percent,
)
from apps.evaluation.statistics.estimates import Estimate, clustered_proportion, proportion
from apps.evaluation.statistics.significance import (
    FEWEST_PEOPLE,
    Comparison,
    Differences,
    compare,
    z_test,
)

HOW_TESTED = (
    "Each {unit} counts once, in a permutation test, and the p-values have Holm’s correction for "
    "the number of rows. The intervals are not corrected. “More answers” estimates what new "
    "participants would have to add for an 80% chance of showing the difference, if it is as "
    "large as it looks now."
)


@dataclass(frozen=True)
class Contest:
    """Arms that were all put to the same steps. Each says which of its offers a step accepted."""

    steps: Sequence[Step]
    arms: Mapping[str, Callable[[Step], list[bool]]]
    measure: str

    @cached_property
    def people(self) -> dict[str, tuple[list[float], list[int]]]:
        return {arm: by_person(self.steps, accepted) for arm, accepted in self.arms.items()}

    def counts(self, arm: str) -> tuple[int, int]:
        accepted, offered = self.people[arm]
        return int(sum(accepted)), sum(offered)

    def estimates(self) -> dict[str, Estimate | None]:
        return {arm: clustered_proportion(*counted) for arm, counted in self.people.items()}

    def plot(self, title: str = "") -> Plot | None:
        return plots.bars(self.estimates(), self.measure, most=1, title=title)

    def sections(self, arm_heading: str, text: str) -> list[Section]:
        return [self._shares(arm_heading, text), self._by_participant(), self._z_tests()]

    def _shares(self, arm_heading: str, text: str) -> Section:
        headings = [arm_heading, "Ticked", "Offered", self.measure, "Wilson interval"]
        rows = []
        for arm, clustered in self.estimates().items():
            plain = proportion(*self.counts(arm))
            share = decimal(plain.value) if plain else TOO_LITTLE
            rows.append((arm, *self.counts(arm), share, interval(plain), interval(clustered)))
        table = Table([*headings, "Allowing for repeated answers"], rows)
        text += " The plot shows the interval that allows for repeated answers by one person."
        return Section(self.measure, text, table, [self.plot()])

    def _pairs(self) -> list[tuple[str, str]]:
        """Return every two arms, with the one that leads first."""
        return list(combinations(sorted(self.arms, key=lambda arm: -self.counts(arm)[0]), 2))

    def _z_tests(self) -> Section:
        counts, rows = {arm: self.counts(arm) for arm in self.arms}, []
        for one, other in self._pairs():
            z, p = z_test(counts[one], counts[other]) or (None, None)
            rows.append((f"{one} over {other}", "" if z is None else f"{z:z.2f}", p_value(p)))
        text = (
            "Two-proportion z-tests, two-sided and not corrected. They take every answer to be "
            "independent of every other, so trust the table above where the two disagree."
        )
        return Section("The paper’s test", text, Table(["Comparison", "z", "p"], rows))

    def _by_participant(self) -> Section:
        people, family = self.people, {}
        for one, other in self._pairs():
            totals = [a - b for a, b in zip(people[one][0], people[other][0], strict=True)]
            family[f"{one} over {other}"] = Differences(totals, people[one][1])
        offers_per_step = self.counts(next(iter(self.arms)))[1] // len(self.steps)
        return differences_section("Which differences hold?", family, per_answer=offers_per_step)


def differences_section(
    title: str,
    family: Mapping[str, Differences],
    text: str = "",
    *,
    style: Style = decimal,
    unit: str = "participant",
    per_answer: int = 1,
) -> Section:
    """Test a family of differences. One answer gives `per_answer` of the values that are summed."""
    results = compare(family)
    rows = [
        (
            label,
            result.people,
            figure(result.difference, style),
            p_value(result.p),
            _more(result, per_answer),
        )
        for label, result in results.items()
    ]
    table = Table(["Comparison", f"{unit.capitalize()}s", "Difference", "p", "More answers"], rows)
    if shown := [label for label, result in results.items() if result.is_significant]:
        finding = f"Shown at the 5% level: {'; '.join(shown)}."
    elif all(result.p is None for result in results.values()):
        finding = f"{TOO_LITTLE}: the test needs at least {FEWEST_PEOPLE} {unit}s."
    else:
        finding = "No difference is shown so far. That does not prove that there is none."
    return Section(title, f"{text} {HOW_TESTED.format(unit=unit)}".strip(), table, finding=finding)


def shares_section(
    title: str,
    text: str,
    steps: Sequence[Step],
    of: Mapping[str, Callable[[Step], list[bool]]],
    circle_of: Mapping[int, int] | None = None,
) -> Section:
    """Show what share of the answers fall under each label."""
    counts = {label: by_person(steps, is_one, circle_of) for label, is_one in of.items()}
    shares = {label: clustered_proportion(*counted) for label, counted in counts.items()}
    rows = [
        (label, int(sum(counts[label][0])), sum(counts[label][1]), figure(share, percent))
        for label, share in shares.items()
    ]
    table = Table(["Answer", "Times", "Out of", "Share"], rows)
    return Section(title, text, table, [plots.bars(shares, "Share", most=1)])


def _more(result: Comparison, per_answer: int) -> str:
    if result.p is None:
        return TOO_LITTLE
    if result.answers_needed is None:
        return "Too small to find"
    return (
        f"About {ceil(result.answers_needed / per_answer):,}" if result.answers_needed else "None"
    )
