"""What each participant typed in each game: the measures of it, the report and the export."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.evaluation.kinds.blacklist.questions import PLAY, QUESTIONNAIRE, QUESTIONS
from apps.evaluation.models import Step, Study
from apps.evaluation.reports import plots
from apps.evaluation.reports.comparisons import differences_section, shares_section
from apps.evaluation.reports.responses import answers_to, grouped
from apps.evaluation.reports.sections import Section, Style, Table, decimal, figure, no_answers
from apps.evaluation.reports.tidy import STEP, Columns, Sheet
from apps.evaluation.statistics import vocabulary
from apps.evaluation.statistics.estimates import clustered_mean
from apps.evaluation.statistics.significance import Differences
from apps.evaluation.statistics.vocabulary import Typed
from apps.game.models import Variant


def typed_in(step: Step) -> list[Typed]:
    return [Typed(word["track"], word["key"]) for word in step.answer["words"]]


@dataclass(frozen=True)
class Played:
    games: Sequence[Step]

    @cached_property
    def stock(self) -> list[str]:
        """From both games together, so that the choice favours neither."""
        return vocabulary.stock_words(word for step in self.games for word in typed_in(step))

    @property
    def stock_as_typed(self) -> list[str]:
        spelt = {w["key"]: w["text"] for step in self.games for w in step.answer["words"]}
        return [spelt[key] for key in self.stock]

    @cached_property
    def circle_of(self) -> dict[int, int]:
        """Number the participants by the circle of partners that they are in, from 1."""
        player_of = {s.participant_id: s.participant.player_id or 0 for s in self.games}
        partners: dict[int, set[int]] = {player: set() for player in player_of.values()}
        for step in self.games:
            partners[player_of[step.participant_id]].update(step.answer["team"])
        circles = enumerate(sorted(vocabulary.circles(partners), key=min), start=1)
        number_of = {player: number for number, circle in circles for player in circle}
        return {participant: number_of[player] for participant, player in player_of.items()}

    @property
    def measures(self) -> dict[str, Callable[[Step], float | None]]:
        return {
            "Word variety": lambda step: vocabulary.variety(typed_in(step)),
            "Share of stock words": lambda s: vocabulary.stock_share(typed_in(s), self.stock),
            "Songs given a stock word": lambda s: vocabulary.stock_reach(typed_in(s), self.stock),
            "Words per player-minute": lambda s: 60 * len(typed_in(s)) / s.answer["played_s"],
        }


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
        _preferences(opinions, played),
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


def _preferences(opinions: Sequence[Step], played: Played) -> Section:
    answers = {
        "Preferred the full game": lambda s: [s.answer["preferred"] == Variant.FULL],
        "Preferred the control": lambda s: [s.answer["preferred"] == Variant.CONTROL],
        "The blacklist changed their play": lambda s: [s.answer["influenced"]],
    }
    text = "Partners tend to agree, so the intervals allow for circles, and need three of them."
    return shares_section("Preferences", text, opinions, answers, played.circle_of)


def _orders(games: Sequence[Step]) -> Section:
    firsts = [step.dealt["variant"] for step in games if step.number == 1]
    rows = [("Full game", firsts.count(Variant.FULL)), ("Control", firsts.count(Variant.CONTROL))]
    text = "Practice cancels out only if the two orders are about equally common."
    return Section("Order", text, Table(["Played first", "Participants"], rows))


VARIANT = "full, or control (fixed points and no blacklist)."
IN_GAME: Columns = {**STEP, "variant": (VARIANT, lambda s, *_: s.dealt["variant"])}
GRADES: Columns = {
    **STEP,
    "variant": (VARIANT, lambda s, variant, question: variant),
    "question": ("motivation, usability or fun.", lambda s, variant, question: question),
    "grade": ("From 1 (good) to 5 (bad).", lambda s, v, question: s.answer["grades"][v][question]),
}
OPINIONS: Columns = {
    **STEP,
    "preferred": ("The game preferred: full, control or neither.", lambda s: s.answer["preferred"]),
    "influenced": ("1 if the blacklist changed their play.", lambda s: s.answer["influenced"]),
    "comment": ("Their own words, if any.", lambda s: s.answer["comment"]),
}


def sheets(study: Study) -> list[Sheet]:
    played, opinions = Played(answers_to(study, PLAY)), answers_to(study, QUESTIONNAIRE)
    games: Columns = {
        **IN_GAME,
        "circle": (
            "Shared by those who played together.",
            lambda s: played.circle_of[s.participant_id],
        ),
        "rounds": ("The rounds played.", lambda s: s.answer["rounds"]),
        "played_s": ("The seconds in those rounds.", lambda s: s.answer["played_s"]),
    }
    words: Columns = {
        **IN_GAME,
        "track_id": ("The song’s id in the catalogue.", lambda s, w: w["track"]),
        "category": ("The category that it was typed in.", lambda s, w: w["category"]),
        "text": ("The word as typed.", lambda s, w: w["text"]),
        "word": ("Its form for comparing, after synonyms.", lambda s, w: w["key"]),
        "points": ("What its match earned, or 0.", lambda s, w: w["points"]),
        "is_stock": ("1 if it is a stock word.", lambda s, w: w["key"] in played.stock),
    }
    typed = ((step, word) for step in played.games for word in step.answer["words"])
    grades = ((s, v, question) for s in opinions for v in Variant.values for question in QUESTIONS)
    return [
        Sheet("answers", "One grade by one participant for one game.", GRADES, grades),
        Sheet("opinions", "One participant’s other answers.", OPINIONS, zip(opinions)),
        Sheet("games", "One participant’s time with one game.", games, zip(played.games)),
        Sheet("words", "A word that a participant typed.", words, typed),
    ]
