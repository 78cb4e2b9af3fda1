"""The offline report, as tables."""

from apps.evaluation.models import OfflineReport
from apps.evaluation.reports.sections import Section, Table
from apps.recommendations.models import Method

SECTIONS = {
    "Coverage": (
        "The places that get any music, and the tracks and musicians that are on any list.",
        {"places_served": "Places", "tracks_used": "Tracks", "musicians_used": "Musicians"},
    ),
    "Variety": (
        "Within lists: the chance that two tracks of a list share no musician. Between lists: how "
        "much of one place’s list another’s lacks.",
        {"within_lists": "Within lists", "between_lists": "Between lists"},
    ),
    "Concentration": (
        "The Gini coefficient of entries over all musicians is 0% if they share evenly, and near "
        "100% if one has them all.",
        {"gini": "Gini", "few_musicians_share": "Top five’s share", "few_musicians": "Top five"},
    ),
}


def sections(report: OfflineReport) -> list[Section]:
    methods = [method for method in Method if method in report.figures]
    found = []
    for title, (text, columns) in SECTIONS.items():
        rows = [[str(m.label), *(_cell(report.figures[m][c]) for c in columns)] for m in methods]
        found.append(Section(title, text, Table(["Method", *columns.values()], rows)))
    return found


def _cell(value: float | list[str] | None) -> str:
    if isinstance(value, list):
        return ", ".join(value) or "–"
    return "–" if value is None else f"{value:.1%}"
