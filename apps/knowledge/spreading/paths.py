"""The paths behind a score, as sentences that say no more than the facts do."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from apps.knowledge.graph.atlas import Level
from apps.knowledge.rdf.vocabulary import Bond, Relation
from apps.knowledge.rdf.years import show_year
from apps.knowledge.spreading.profiles import PLACE, PlaceProfile, Statement, Tie
from apps.knowledge.spreading.scores import (
    HALF_FIT_YEARS,
    Scored,
    era_fit,
    genre_weight,
    tie_weight,
    year_fit,
)

# Each suits a band as well as a person.
VERBS: dict[str, str] = {
    Relation.BORN_IN: "was born in",
    Relation.PREMIERED_IN: "had a work premiered in",
    Relation.BURIED_IN: "was buried in",
    Relation.CITIZEN_OF: "was a citizen of",
    Relation.NAMED_AFTER: "gave their name to",
}
# Beside "died in Leipzig", "was born in Germany" is not worth reading.
WORTH_READING = 0.1

_UNLABELLED = re.compile(r"Q\d+")


# A `Relation` and where ("" for here), or a `Bond` and its year or era. Any note comes between.
Ground = tuple[str, ...]


class Path(NamedTuple):
    sentence: str
    node: str  # Where the place's side meets the musician's: an area's key, an era, or a year.
    node_name: str
    label: str
    statement: Statement
    weight: float = 0


def paths_to(scored: Scored, index: int) -> list[Path]:
    """Return the paths to a musician, strongest first. Time only strengthens, so it comes last."""
    if not scored.score_of(index):
        return []
    ties = sorted(_location_paths(scored, index), key=lambda path: (-path.weight, path.sentence))
    genres = sorted(_genre_paths(scored, index), key=lambda path: -path.weight)[:1]
    worthwhile = [tie for tie in ties if tie.weight >= WORTH_READING * ties[0].weight]
    worthwhile[1:] = [tie for tie in worthwhile[1:] if scored.areas[tie.node].stands_alone]
    paths = sorted([*worthwhile, *genres], key=lambda path: -path.weight)
    time = _time_path(scored, index)
    return [*paths, time] if time and time.node not in {p.node for p in genres} else paths


def grounds_for(scored: Scored, index: int) -> list[Ground]:
    """Return what a visitor may be told of a musician's tie, the most telling first."""
    if not scored.score_of(index):
        return []
    if index not in (told := scored.meeting.told):
        told[index] = _local_grounds(scored, index) if scored.meeting.is_near[index] else []
    grounds = []
    for ground in told[index]:
        if ground[0] != Relation.NAMED_AFTER:
            grounds.append(ground)
        elif scored.areas[ground[-1]].came_by == PLACE:  # And not only the park that it is in.
            grounds.append((Bond.NAME, *ground[1:-1], ""))
    grounds += _year_grounds(scored.place, *scored.scorer.fans.years[index].tolist())
    if scored.styles and scored.scorer.musicians[index].genres:
        paths = _genre_paths(scored, index)
        era_weight = scored.scorer.weights.era
        grounds += [(Bond.ERA, path.node_name) for path in paths if path.weight >= era_weight][:1]
    return grounds


def _year_grounds(place: PlaceProfile, first: int, last: int) -> list[Ground]:
    """A century makes a place nobody's contemporary, and a decade only if all of it does."""
    if not (year := place.year) or place.year_precision == "century":
        return []
    if place.year_precision == "decade":
        year = (abs(year) // 10 * 10 + 5) * (-1 if year < 0 else 1)  # Its middle.
        first, last = first + 5, last - 4
    bond = Bond.ROUGH_YEAR if place.year_precision else Bond.YEAR
    return [(bond, show_year(year))] if first <= year <= last else []


def _local_grounds(scored: Scored, index: int) -> list[Ground]:
    """A shared region or country is none of them, and nor is an area that has no name.

    A life is pleasanter to read of, so a death in the city is told only if nothing else is.
    """
    here: list[Ground] = []
    grounds: list[Ground] = []
    for _, key, shared, tie in sorted(
        _best_ties(scored, index),
        key=lambda t: (not t[3].note, t[3].relation == Relation.DIED_IN, -t[0], t[3].kind),
    ):
        level, how = scored.areas[key].level, (tie.relation, *filter(None, [tie.note]))
        is_spared = tie.relation == Relation.DIED_IN and not tie.note and (here or grounds)
        if tie.relation == Relation.NAMED_AFTER:
            here += [(*how, key)] * (level == Level.SITE)
        elif level == Level.SITE:
            here.append((*how, ""))
        elif level == Level.TOWN and not is_spared:
            names = [shared] if tie.is_site else dict.fromkeys([tie.areas[0][1], shared])
            if where := ", ".join(name for name in names if not _UNLABELLED.fullmatch(name)):
                grounds.append((*how, where))
    return here + grounds


def what_is_missing(scored: Scored) -> str:
    """Say why no musician is related to a place."""
    place = scored.place
    towns = [stop.name for stop in place.stops if stop.level == Level.TOWN]
    gaps = [place.gap or f"no musician in the catalogue is tied to {(towns or [place.name])[0]}"]
    if place.year is None and not scored.styles:
        gaps.append("it has no year, and no style that the table of eras lists")
    return f"{place.name} has no link to a musician: {'; '.join(gaps)}."


def route_to(scored: Scored, node: str) -> list[str]:
    """Return the areas through which most weight reaches an area, that area last."""
    route = []
    while node != PLACE:
        route.append(node)
        node = scored.areas[node].came_by
    return route[::-1]


def _best_ties(scored: Scored, index: int) -> Iterable[tuple[float, str, str, Tie]]:
    """Return the strongest tie of each kind, after its weight and its area's key and name."""
    musician = scored.scorer.musicians[index]
    best: dict[str, tuple[float, str, str, Tie]] = {}
    for tie in musician.ties:
        for key, name, steps in tie.areas:
            if area := scored.areas.get(key):
                weight = area.weight * tie_weight(scored.scorer.weights, tie, steps)
                if weight > best.get(tie.kind, (0,))[0]:
                    best[tie.kind] = weight, key, name, tie
    return best.values()


def _location_paths(scored: Scored, index: int) -> Iterator[Path]:
    musician = scored.scorer.musicians[index]
    for weight, key, name, tie in _best_ties(scored, index):
        sentence = f"{musician.name} {_tie_phrase(tie, name, scored.areas[key].level)}"
        yield Path(sentence, key, name, tie.relation, tie.statement, weight)


def _tie_phrase(tie: Tie, shared: str, level: str) -> str:
    verb, where = VERBS.get(tie.relation, tie.relation), tie.areas[0][1]
    if _UNLABELLED.fullmatch(where):
        if not _UNLABELLED.fullmatch(shared):
            return f"{verb} {shared}"
        if level == Level.SITE:
            return f"{verb.removesuffix(' in')} here"
        return f"{verb} the same area"
    if tie.is_site and verb.endswith(" in"):
        verb = verb.removesuffix("in") + "at"
    # In brackets, since the larger area is today's and may not have been theirs.
    larger = "" if shared == where or _UNLABELLED.fullmatch(shared) else f" ({shared})"
    return f"{verb} {where}{larger}"


def _genre_paths(scored: Scored, index: int) -> Iterator[Path]:
    scorer, musician = scored.scorer, scored.scorer.musicians[index]
    for styled in scored.styles if scorer.weights.era else ():
        for term in musician.genres:
            for genre, period in scorer.eras.of_genre(term.text):
                if period == styled.period:
                    yield Path(
                        f"{musician.name} made {genre}, {_likeness(genre, styled.style)}",
                        f"era:{period.name}",
                        period.name,
                        genre,
                        term.statement,
                        scorer.weights.era * genre_weight(musician, period),
                    )


def _likeness(genre: str, style: str) -> str:
    if genre.startswith(f"{style} "):
        return f"and this place is {style} too"
    return f"from the era of this place's {_as_style(style)}"


def _as_style(style: str) -> str:
    return style if style.lower().endswith(" style") else f"{style} style"


def _time_path(scored: Scored, index: int) -> Path | None:
    place, musician = scored.place, scored.scorer.musicians[index]
    if not (span := musician.span) or not scored.scorer.weights.time:
        return None
    whose, said = f"the time of {musician.name} ({span.shown})", Statement(musician.span_source)
    paths = []
    if place.year is not None:
        gap, year = max(span.first_year - place.year, place.year - span.last_year), place.year
        name = "This place" if _UNLABELLED.fullmatch(place.name) else place.name
        when = place.vague_year or show_year(year)
        article = "the " * (place.year_precision in ("decade", "century"))
        how = "around" if place.year_precision else "close to" if gap > 0 else "in"
        sentence = f"{name} dates from {article}{when}, {how}"
        fit = float(year_fit(year, span.first_year, span.last_year)) * (gap < HALF_FIT_YEARS)
        paths.append(Path(f"{sentence} {whose}", "year", when, span.shown, said, fit))
    for period, style, _, time_weight in scored.styles:
        paths.append(
            Path(
                f"This place's {_as_style(style)} flourished in {whose}",
                f"era:{period.name}",
                period.name,
                span.shown,
                said,
                time_weight * float(era_fit(period, span.first_year, span.last_year)),
            )
        )
    return max((p for p in paths if p.weight > 0), key=lambda path: path.weight, default=None)
