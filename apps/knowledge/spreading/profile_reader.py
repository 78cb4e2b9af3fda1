"""Reading a place's or a musician's profile off the graph."""

from collections.abc import Iterator, Sequence

from apps.knowledge.graph.atlas import GAZETTEER, Atlas, Level, Step, country_area
from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.graph.musicians import prominence_of, span_of
from apps.knowledge.matchers.places import Town, match_town
from apps.knowledge.rdf.names import split_musician
from apps.knowledge.rdf.vocabulary import TIES, YEARS, Relation
from apps.knowledge.spreading.profiles import (
    PLACE,
    Edge,
    MusicianProfile,
    PlaceProfile,
    Statement,
    Stop,
    Term,
    Tie,
    Work,
)

CATALOGUE = "the catalogue"
# How far up the graph's classes a style or a genre is followed.
BROADER_STEPS = 2

_LEVELS = list(Level)


def profile_musician(atlas: Atlas, keys: Sequence[str], name: str = "") -> MusicianProfile:
    """Profile one musician, who may have a key in each vocabulary."""
    graph = atlas.graph
    entities = [graph[key] for key in keys]
    ties = [
        _tie(atlas, Statement(source, entity.key, relation, target))
        for entity in entities
        for relation in TIES
        for target, source in entity[relation].items()
    ]
    ties += [tie for key in keys for tie in _ties_to(atlas, key)]
    genres = [
        term
        for entity in entities
        for term in _terms(graph, entity, Relation.GENRE, Relation.MOVEMENT, Relation.CATEGORY)
    ]
    genres += [
        Term(genre, Statement(source, entity.key, Relation.DESCRIBED, genre))
        for entity in entities
        for genre, source in entity[Relation.DESCRIBED].items()
    ]
    dated = max(entities, key=lambda e: sum(bool(e[relation]) for relation in YEARS))
    return MusicianProfile(
        name or split_musician(entities[0].title)[0],
        ties,
        genres,
        span_of(dated),
        _source_of_years(dated),
        max(prominence_of(graph, entity) for entity in entities),
        is_named=bool(name or entities[0].titles),
    )


def profile_place(
    atlas: Atlas,
    name: str,
    keys: Sequence[str],
    *,
    town: Town | None = None,
    town_keys: Sequence[str] = (),
    year: int | None = None,
    style: str = "",
) -> PlaceProfile:
    """Profile a place from its keys, if the graph has it, and its own city, year and style."""
    graph, town = atlas.graph, town or Town()
    ours = Statement(GAZETTEER if town.is_from_position else CATALOGUE)
    levels = {key: atlas.area(key).level or Level.SITE for key in keys}
    edges = [Edge(PLACE, key, False, Statement(CATALOGUE)) for key in keys]
    for key in town_keys:
        if key not in levels:
            levels[key] = atlas.area(key).level or Level.TOWN
            edges.append(Edge(PLACE, key, town.is_only_near, ours))
    if town.country and (country := country_area(town.country).key) not in levels:
        levels[country] = Level.COUNTRY
        edges.append(Edge(PLACE, country, False, ours))

    starts = {*keys, *town_keys}
    for step in atlas.ascend(starts):
        # The catalogue's country outranks the graph's, which may be a former one or a namesake's.
        if not (step.level is Level.COUNTRY and town.country):
            levels.setdefault(step.area.key, step.level)
            edges.append(_edge(step))
    _widen_doubtful(atlas, levels)
    edges += _twins(atlas, levels, edges)

    names = {key: atlas.area(key).name for key in levels}
    # One area under several keys is as much a hub under each.
    sizes = dict.fromkeys(names.values(), 0)
    for key in levels:
        sizes[names[key]] = max(sizes[names[key]], atlas.size(key))
    stops = [Stop(key, names[key], level, sizes[names[key]]) for key, level in levels.items()]

    entities = [graph[key] for key in keys]
    styles = [Term(style, Statement(CATALOGUE))] if style else []
    for entity in entities:
        styles += _terms(graph, entity, Relation.STYLE, Relation.MOVEMENT, Relation.CATEGORY)
    year_source = CATALOGUE
    for entity in entities:
        if year is None:
            year = entity.year(Relation.BEGAN, Relation.OPENED)
            year_source = _source_of_years(entity)
    works = [
        Work([*work[Relation.COMPOSED_BY]], sorted({*work.titles}), [*work[Relation.NUMBERED]])
        for key in keys
        if levels[key] is Level.SITE
        for work in (graph[one] for one in graph.subjects([Relation.FIRST_HEARD_IN], key))
    ]
    return PlaceProfile(name, stops, edges, styles, year, year_source, works=works)


def _ties_to(atlas: Atlas, musician: str) -> Iterator[Tie]:
    """Yield the ties that the graph states of a work or a place, and not of the musician."""
    graph = atlas.graph
    for key in graph.subjects([Relation.COMPOSED_BY, Relation.NAMED_AFTER], musician):
        entity = graph[key]
        if musician in entity[Relation.COMPOSED_BY]:
            for target, source in entity[Relation.FIRST_HEARD_IN].items():
                said = Statement(source, key, Relation.FIRST_HEARD_IN, target)
                yield _tie(atlas, said)._replace(relation=Relation.PREMIERED_IN)
        elif (area := atlas.area(key)).level in (Level.SITE, None):
            # A Mozart Street ties him to no town.
            said = Statement(
                entity[Relation.NAMED_AFTER][musician], key, Relation.NAMED_AFTER, musician
            )
            yield Tie(Relation.NAMED_AFTER, [(key, area.name, 0)], True, said)


def _tie(atlas: Atlas, statement: Statement) -> Tie:
    area = atlas.area(statement.target)
    areas = {area.key: (area.key, area.name, 0)}
    for step in atlas.ascend([area.key]):
        if step.relation is not Relation.NEAR and step.start in areas:
            steps_up = areas[step.start][2] + 1
            areas.setdefault(step.area.key, (step.area.key, step.area.name, steps_up))
    return Tie(statement.relation, list(areas.values()), area.level is Level.SITE, statement)


def _edge(step: Step) -> Edge:
    fact = (step.start, step.relation, step.target) if step.target else ()
    is_near = step.relation is Relation.NEAR
    return Edge(step.start, step.area.key, is_near, Statement(step.source, *fact))


def _widen_doubtful(atlas: Atlas, levels: dict[str, Level]) -> None:
    """A building is often "in" both its city and its region, and only the city says which."""
    for key in [key for key, level in levels.items() if level is Level.TOWN]:
        if atlas.area(key).level is Level.TOWN:
            for step in atlas.steps_from(key):
                if step.area.key in levels:
                    levels[step.area.key] = max(
                        levels[step.area.key], step.level, key=_LEVELS.index
                    )


def _twins(atlas: Atlas, levels: dict[str, Level], edges: list[Edge]) -> list[Edge]:
    """Add the other keys of each city: "Nashville" beside "Nashville, Tennessee"."""
    found = []
    for edge in edges:
        twins = atlas.graph.same_as([edge.end])
        if levels[edge.end] is Level.TOWN and (city := (area := atlas.area(edge.end)).city):
            twins += match_town(atlas, Town(area.name, city.country, city.state, city)).keys
        for key in twins:
            if key not in levels:
                levels[key] = levels[edge.end]
                found.append(edge._replace(end=key))
    return found


def _terms(graph: Graph, entity: Entity, *relations: Relation) -> Iterator[Term]:
    for relation in relations:
        for target, source in entity[relation].items():
            statement = Statement(source, entity.key, relation, target)
            classes = [target]
            for _ in range(BROADER_STEPS + 1):
                yield from (Term(graph[key].title, statement) for key in classes)
                # A revival is filed under what it revives, and must not be taken for that.
                if any("reviv" in graph[key].title.lower() for key in classes):
                    break
                classes = sorted({above for k in classes for above in graph[k][Relation.BROADER]})


def _source_of_years(entity: Entity) -> str:
    return next((source for relation in YEARS for source in entity[relation].values()), "")
