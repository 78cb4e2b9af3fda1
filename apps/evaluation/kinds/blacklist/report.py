"""The full game against the control, in words and in opinions."""

from collections.abc import Mapping, Sequence

from apps.evaluation.kinds.blacklist.played import Played
from apps.evaluation.kinds.blacklist.questions import PLAY, QUESTIONNAIRE, QUESTIONS
from apps.evaluation.models import Step, Study
from apps.evaluation.reports import plots
from apps.evaluation.reports.comparisons import differences_section, shares_section
from apps.evaluation.reports.responses import answers_to, grouped
from apps.evaluation.reports.sections import Section, Style, Table, decimal, figure, no_answers
from apps.evaluation.statistics.estimates import clustered_mean
from apps.evaluation.statistics.significance import Differences
from apps.game.models import Variant

Scores = Mapping[int, Mapping[str, float | None]]  # By participant, and then by variant.

CIRCLES = (
    "Full game minus control, for those who played both. People who played with one another, "
    "directly or not, heard the same songs and learnt from each other, so they form one circle."
)
grade: Style = "{:z.2f}".format


def sections(study: Study, query: Mapping[str, str]) -> list[Section]:
    if not (games := answers_to(study, PLAY)):
        return no_answers()
    played, opinions = Played(games), answers_to(study, QUESTIONNAIRE)
    people = grouped(games, lambda step: step.participant_id)
    words = {
        name: {pk: {s.dealt["variant"]: of(s) for s in steps} for pk, steps in people.items()}
        for name, of in played.measures.items()
    }
    grades = {
        name.capitalize(): {
            s.participant_id: {v: s.answer["grades"][v][name] for v in Variant.values}
            for s in opinions
        }
        for name in QUESTIONS
    }
    stock = ", ".join(played.stock_as_typed) or "none yet"
    on_words = (
        "Means over participants. Variety is the chance that two of a player’s words differ. Stock "
        f"words are those given to most songs, in both games: {stock}."
    )
    return [
        *_compared("Words", on_words, words, played, decimal),
        *_compared("Grades", "From 1 (good) to 5 (bad), as in the paper.", grades, played, grade),
        _preferences(opinions),
        _orders(games),
    ]


def _compared(
    title: str, text: str, measures: Mapping[str, Scores], played: Played, style: Style
) -> list[Section]:
    def by_circle(values: Mapping[int, float]) -> tuple[list[float], list[int]]:
        circles = grouped(values, played.circle_of.__getitem__).values()
        return [sum(values[pk] for pk in circle) for circle in circles], list(map(len, circles))

    rows, charts, family = [], [], {}
    for name, scores in measures.items():
        full, control = (
            {pk: value for pk, of in scores.items() if (value := of.get(variant)) is not None}
            for variant in (Variant.FULL, Variant.CONTROL)
        )
        means = {
            "Full game": clustered_mean(*by_circle(full), least=0),
            "Control": clustered_mean(*by_circle(control), least=0),
        }
        rows.append((name, *(figure(estimate, style) for estimate in means.values())))
        charts.append(plots.bars(means, name))
        both = {pk: full[pk] - control[pk] for pk in full if pk in control}
        family[name] = Differences(*by_circle(both))
    return [
        Section(title, text, Table(["Measure", "Full game", "Control"], rows), charts),
        differences_section(
            f"{title}: which differences hold?", family, CIRCLES, style=style, unit="circle"
        ),
    ]


def _preferences(opinions: Sequence[Step]) -> Section:
    answers = {
        "Preferred the full game": lambda s: [s.answer["preferred"] == Variant.FULL],
        "Preferred the control": lambda s: [s.answer["preferred"] == Variant.CONTROL],
        "The blacklist changed their play": lambda s: [s.answer["influenced"]],
    }
    return shares_section("Preferences", "", opinions, answers)


def _orders(games: Sequence[Step]) -> Section:
    firsts = [step.dealt["variant"] for step in games if step.number == 1]
    rows = [("Full game", firsts.count(Variant.FULL)), ("Control", firsts.count(Variant.CONTROL))]
    text = "Practice cancels out only if the two orders are about equally common."
    return Section("Order", text, Table(["Played first", "Participants"], rows))
