"""The report on how the system's similarities compare with people's, and the export."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import stdev

from apps.evaluation.kinds.likeness import data_and_weights
from apps.evaluation.kinds.likeness.questions import (
    ASPECTS,
    RATING,
    VERDICT,
    Verdict,
    system_figures,
)
from apps.evaluation.kinds.likeness.rated import Rated, rated_pairs
from apps.evaluation.kinds.likeness.sets import TOP_TEN, PairSet
from apps.evaluation.models import Step, Study
from apps.evaluation.reports import plots
from apps.evaluation.reports.comparisons import differences_section, shares_section
from apps.evaluation.reports.responses import answers_to, by_person, grouped
from apps.evaluation.reports.sections import (
    TOO_LITTLE,
    Section,
    Table,
    figure,
    interval,
    no_answers,
    p_value,
    percent,
    points,
)
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet
from apps.evaluation.statistics.estimates import (
    Estimate,
    clustered_mean,
    correlation,
    mean,
    proportion,
)
from apps.evaluation.statistics.likeness import concordance, table_one_row
from apps.evaluation.statistics.significance import Differences
from apps.game.categories import Category

PAPER_RATERS = 5  # The fewest that any of its pairs had.


def sections(study: Study, query: Mapping[str, str]) -> list[Section]:
    if not (ratings := answers_to(study, RATING)):
        return [*no_answers(), data_and_weights.duplicate_songs(study)]
    pairs, verdicts = rated_pairs(ratings), answers_to(study, VERDICT)
    of_verdict = {str(verdict.label): partial(_is_verdict, verdict) for verdict in Verdict}
    return [
        _agreement(pairs),
        _by_participant(ratings),
        _table_one(pairs),
        shares_section("Satisfaction", "On seeing the system’s figures.", verdicts, of_verdict),
        _top_tens(answers_to(study, TOP_TEN)),
        *data_and_weights.sections(study, pairs),
        _each_pair(pairs),
    ]


def _agreement(pairs: Sequence[Rated]) -> Section:
    rows = []
    for aspect in reversed(ASPECTS):
        known = [(s, p.rating(aspect)) for p in pairs if (s := p.system(aspect)) is not None]
        errors = [abs(system - rating) for system, rating in known]
        r, p = correlation([k[0] for k in known], [k[1] for k in known]) or (None, None)
        deviation = points(stdev(errors)) if errors[1:] else TOO_LITTLE
        found = figure(mean(errors, least=0), points), deviation, figure(r), p_value(p)
        rows.append((aspect.capitalize(), len(known), *found))
    table = Table(["Similarity", "Pairs", "Mean difference", "Deviation", "Pearson’s r", "p"], rows)
    by_set = grouped(pairs, lambda pair: str(PairSet(pair.stimulus.group).label))
    plot = plots.agreement({s: [(p.total, _mean_rating(p)) for p in by_set[s]] for s in by_set})
    text = (
        "The absolute difference, in points, between the system’s figure for a pair and the pair’s "
        "mean rating. The system has figures for genre and instrument only where both songs have "
        "such words."
    )
    few = sum(len(pair.steps) < PAPER_RATERS for pair in pairs)
    finding = (
        f"Pairs with fewer than the paper’s {PAPER_RATERS} ratings: {few} of {len(pairs)}. Their "
        "means are noisy, which makes the differences look larger."
    )
    return Section("The system against people", text, table, [plot], finding if few else "")


def _mean_rating(pair: Rated) -> Estimate:
    estimate = mean(pair.ratings(), least=0, most=100)
    assert estimate is not None
    return estimate


def _by_participant(ratings: Sequence[Step]) -> Section:
    """Someone with n pairs adds n times their tau, so that each answer weighs the same."""
    people = [s for s in grouped(ratings, lambda step: step.participant_id).values() if s[1:]]
    orders = [
        200
        * concordance([s.content["total"] for s in steps], [s.answer["overall"] for s in steps])
        / (len(steps) - 1)
        for steps in people
    ]
    gaps = by_person(ratings, lambda step: [step.content["total"] - step.answer["overall"]])
    family = {
        "Agreement with the system’s order (%)": Differences(orders, list(map(len, people))),
        "The system’s figure minus the rating": Differences(*gaps),
    }
    text = (
        "The first row asks whether a person puts their pairs in the system’s order (Kendall’s "
        "tau). The second asks whether the system’s figures run high or low."
    )
    return differences_section("Person by person", family, text, style=points)


def _table_one(pairs: Sequence[Rated]) -> Section:
    rows: list[Sequence[object]] = [
        (str(s.label), *table_one_row(p.error for p in pairs if p.stimulus.group == s))
        for s in PairSet
    ]
    totals = table_one_row(pair.error for pair in pairs)
    shares = [proportion(count, len(pairs)) for count in totals]
    rows += [
        ("All", *totals),
        ("Share", *(percent(count / len(pairs)) for count in totals)),
        ("Wilson interval", *(interval(share, percent) for share in shares)),
    ]
    headings = [
        "Pairs",
        "Satisfying (up to 10)",
        "Still satisfying (to 15)",
        "Dissatisfying (over 15)",
    ]
    text = "The pairs, by the points between the system’s figure and their mean rating."
    return Section("The paper’s table 1", text, Table(headings, rows))


def _is_verdict(verdict: Verdict, step: Step) -> list[bool]:
    return [step.answer["verdict"] == verdict]


def _top_tens(steps: Sequence[Step]) -> Section:
    def is_wrong(rank: int, step: Step) -> list[bool]:
        return [rank + 1 in step.answer["ticked"]] if rank < len(step.hearings.all()) else []

    ranks = range(1, max((len(step.hearings.all()) for step in steps), default=0))
    wrong = clustered_mean(*by_person(steps, lambda step: [len(step.answer["ticked"])]), least=0)
    text = f"Wrong entries in a list: {figure(wrong, points)}."
    of_rank = {f"Entry {rank} is wrong": partial(is_wrong, rank) for rank in ranks}
    return shares_section("Top tens", text, steps, of_rank)


def _each_pair(pairs: Sequence[Rated]) -> Section:
    rows = [
        (
            p.stimulus.label,
            p.stimulus.group,
            len(p.steps),
            points(p.total),
            figure(_mean_rating(p), points),
        )
        for p in pairs
    ]
    return Section(
        "Each pair", table=Table(["Pair", "Set", "Ratings", "System", "Mean rating"], rows)
    )


PAIR_ID = "The pair’s number in this study."
ON_PAIR: Columns = {**STEP, "pair_id": (PAIR_ID, lambda s, *_: s.stimulus_id)}
RATINGS: Columns = {
    **ON_PAIR,
    "aspect": ("genre, instrument or overall.", lambda s, aspect: aspect),
    "rating": ("How alike they found the songs, 0 to 100.", lambda s, aspect: s.answer[aspect]),
    "system": (
        "The system’s figure, 0 to 100. Empty if it had no words to go on.",
        lambda s, aspect: system_figures(s.content)[aspect],
    ),
}
VERDICTS: Columns = {
    **ON_PAIR,
    "verdict": ("satisfied, still satisfied or dissatisfied.", lambda s: s.answer["verdict"]),
    "comment": ("Their own words, if any.", lambda s: s.answer["comment"]),
}
ENTRIES: Columns = {
    **STEP,
    "song_id": ("The id of the song whose list it is.", lambda s, h: s.stimulus.track_ids[0]),
    "song": ("That song’s title and musicians.", lambda s, h: s.stimulus.label),
    "rank": ("The entry’s place in the list, from 1.", lambda s, h: h.position - 1),
    **TRACK,
    "wrong": (
        "1 if it was marked as wrong, else 0.",
        lambda s, h: h.position in s.answer["ticked"],
    ),
}
PAIRS: Columns = {
    "pair_id": (PAIR_ID, lambda p: p.pk),
    "pair": ("Its songs’ titles and musicians.", lambda p: p.label),
    "first_track_id": ("One song’s id in the catalogue.", lambda p: p.track_ids[0]),
    "second_track_id": ("The other’s.", lambda p: p.track_ids[1]),
    "set": ("same artist, high (above 70), middle or low (below 30).", lambda p: p.group),
    "basis": ("What the total rests on: words, audio or both.", lambda p: p.content["basis"]),
    "words": ("How many words there were to compare.", lambda p: p.content["words"]),
    "total": ("The system’s similarity, 0 to 100.", lambda p: p.content["total"]),
    **{
        category.value: (
            "The similarity in this category, 0 to 100. Empty unless both songs have such words.",
            lambda p, category=category: p.content["categories"].get(category),
        )
        for category in Category
    },
}


def sheets(study: Study) -> list[Sheet]:
    ratings = ((step, aspect) for step in answers_to(study, RATING) for aspect in ASPECTS)
    entries = ((s, hearing) for s in answers_to(study, TOP_TEN) for hearing in s.hearings.all()[1:])
    return [
        Sheet("answers", "One rating by one participant of one pair.", RATINGS, ratings),
        Sheet(
            "verdicts",
            "A participant’s view of the figures for a pair.",
            VERDICTS,
            zip(answers_to(study, VERDICT)),
        ),
        Sheet("top_tens", "One entry of a list, for one participant.", ENTRIES, entries),
        Sheet("pairs", "A pair of songs.", PAIRS, zip(study.stimuli.exclude(group=TOP_TEN))),
    ]
