"""The parts of the report that are about the game's words: how many it takes, and their weights."""

from collections.abc import Sequence
from statistics import fmean

from apps.evaluation.kinds.likeness.rated import Rated
from apps.evaluation.models import Study
from apps.evaluation.reports import plots
from apps.evaluation.reports.sections import TOO_LITTLE, Section, Table, figure, percent, points
from apps.evaluation.statistics.estimates import mean
from apps.evaluation.statistics.likeness import SHARES_OF_WORDS
from apps.evaluation.statistics.weights import FEWEST_PAIRS, FOLDS, RatedPair, fit_and_validate
from apps.search.scoring.weights import PAPER_WEIGHTS


def sections(study: Study, pairs: Sequence[Rated]) -> list[Section]:
    return [duplicate_songs(study), _amount_of_data(pairs), _weights(study, pairs)]


def duplicate_songs(study: Study) -> Section:
    title, songs = "The duplicate-song check", study.frozen.get("split_songs", [])
    text = (
        "Each song’s players were split in two, and the halves’ words compared as if they were two "
        "songs. Players who described songs alike would give 100."
    )
    if not (known := [song["similarity"] for song in songs if song["similarity"] is not None]):
        finding = (
            f"{TOO_LITTLE}: when the study opened, no song had words from two sets of players."
        )
        return Section(title, text, finding=finding)
    rows = [
        (
            s["label"],
            s["players"],
            TOO_LITTLE if s["similarity"] is None else points(s["similarity"]),
        )
        for s in songs
    ]
    finding = (
        f"Mean similarity of a song to itself: {figure(mean(known, least=0, most=100), points)}."
    )
    return Section(title, text, Table(["Song", "Players", "Similarity"], rows), finding=finding)


def _amount_of_data(pairs: Sequence[Rated]) -> Section:
    title = "Does more data help?"
    text = (
        "The pairs that have words were compared again, many times, on a random share of their "
        "matches. A pair with nothing left to compare counts as 0."
    )
    if not (described := [pair for pair in pairs if pair.stimulus.content["words"]]):
        return Section(title, text, finding=f"{TOO_LITTLE}: no rated pair has words to compare.")
    words = fmean(pair.stimulus.content["words"] for pair in described)
    errors = {}
    for number, share in enumerate(SHARES_OF_WORDS):
        by_pair = [
            fmean(abs(total - pair.rating()) for total in pair.stimulus.content["thinned"][number])
            for pair in described
        ]
        errors[f"{percent(share)} of the words"] = mean(by_pair, least=0)
    rows = [(label, len(described), figure(error, points)) for label, error in errors.items()]
    return Section(
        title,
        f"{text} With all the data, a pair has {points(words)} words to compare on average.",
        Table(["Data", "Pairs", "Mean difference"], rows),
        [plots.bars(errors, "Mean difference from the ratings")],
    )


def _weights(study: Study, pairs: Sequence[Rated]) -> Section:
    title, used = "Fitted weights", study.frozen["weights"]
    text = (
        "The categories’ weights that bring the words-only similarity nearest to the mean overall "
        f"ratings, checked by {FOLDS}-fold cross-validation over the pairs."
    )
    rated = [
        RatedPair(
            {c: v / 100 for c, v in p.stimulus.content["categories"].items()}, p.rating() / 100
        )
        for p in pairs
    ]
    ordered = {category: used[category] for category in PAPER_WEIGHTS}
    if (fit := fit_and_validate(rated, ordered)) is None:
        needs = f"{FEWEST_PAIRS} rated pairs whose songs both have words in two categories"
        return Section(title, text, finding=f"{TOO_LITTLE}: fitting needs {needs}.")

    def in_points(value: float) -> str:
        return points(100 * value)

    total = sum(used.values())
    rows: list[Sequence[object]] = [
        (name.capitalize(), round(100 * used[name] / total), weight)
        for name, weight in fit.weights.items()
    ]
    errors = figure(fit.error_before, in_points), figure(fit.error_after, in_points)
    rows.append((f"Mean difference on {fit.pairs} held-out pairs", *errors))
    verdict = "do better" if fit.is_better else "are not shown to do better"
    finding = f"The fitted weights {verdict}. Points gained: {figure(fit.gain, in_points)}."
    table = Table(["Category", "In this study", "Fitted"], rows)
    return Section(title, text, table, finding=finding, weights=fit.weights)
