"""Sense from the graph's geography, where types are missing and containment runs in circles."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from apps.catalog import countries
from apps.knowledge.graph import gazetteer
from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.graph.gazetteer import City
from apps.knowledge.rdf.names import name_key, split_place
from apps.knowledge.rdf.vocabulary import TIES, Kind, Relation

MAX_STEPS = 4
# The sources of the steps that no fact states.
GAZETTEER = "GeoNames"
NAME = "its name"

_REGION = re.compile(
    r"\b(?:County|Province|Region|region|Prefecture|Governorate|Oblast|state|State|province|"
    r"department|Midlands)\b|shire$"
)
_FORMER_STATE = re.compile(
    r"\b(?:Empire|Kingdom of|Duchy|Electorate|Colony|Monarchy|Republic|Nazi|Soviet|SSR)\b"
    r"|[Oo]ccup(?:ied|ation)|zone$"
)
_PART_OF_CITY = re.compile(
    r"(?:City of|Downtown|Midtown|Central|\w+ arrondissement of) (.+)"
    r"|(.+?) (?:City|[Cc]ity [Cc]ent(?:re|er)|CBD|central business district|Old Town)"
)


class Level(StrEnum):
    SITE = "site"
    TOWN = "town"
    REGION = "region"
    COUNTRY = "country"


class Area(NamedTuple):
    """What a thing's own name and facts say of it, as somewhere to be."""

    key: str  # A country has one key, "country:AT", whatever the graph calls it.
    name: str
    level: Level | None
    countries: frozenset[str] = frozenset()
    state: str = ""
    city: City | None = None
    is_former: bool = False


class Step(NamedTuple):
    """An edge to a larger area."""

    start: str
    area: Area
    level: Level
    relation: Relation
    target: str  # The area as the fact names it.
    source: str


def country_area(code: str) -> Area:
    return Area(f"country:{code}", countries.names()[code], Level.COUNTRY, frozenset([code]))


class Atlas:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.area = cache(self._area)
        self.steps_from = cache(self._steps_from)
        self.size = cache(self._size)

    def ascend(self, starts: Iterable[str]) -> list[Step]:
        """Return the edges from these areas to ever larger ones, nearest first.

        An edge is kept only if it leads one step further from the starts than any before it, so
        the result has no cycle.
        """
        frontier = sorted(set(starts))
        seen, found = set(frontier), []
        for _ in range(MAX_STEPS):
            steps = [s for key in frontier for s in self.steps_from(key) if s.area.key not in seen]
            frontier = sorted({step.area.key for step in steps})
            seen.update(frontier)
            found += steps
        return found

    def stated_countries(self, key: str) -> frozenset[str]:
        """The countries that the graph puts something in, without the gazetteer's opinion."""
        above = (step.area for step in self.ascend([key]) if step.source != GAZETTEER)
        return self.area(key).countries or frozenset().union(*(area.countries for area in above))

    def _size(self, key: str) -> int:
        return len(self.graph.subjects(TIES, key))

    def _steps_from(self, key: str) -> list[Step]:
        area = self.area(key)
        if area.level is Level.COUNTRY or area.is_former:
            return []
        steps = [
            Step(key, above, level, relation, target, source)
            for relation in (Relation.LOCATED_IN, Relation.NEAR, Relation.COUNTRY)
            for target, source in self.graph[key][relation].items()
            if (level := _level_above(area, above := self.area(target), relation))
        ]
        steps += self._step_in_name(area)
        if not any(step.level is Level.TOWN for step in steps):
            steps += self._step_to_namesake(area)
        if not any(step.level is Level.COUNTRY for step in steps):
            inferred = area.countries or ([area.city.country] if area.city else [])
            source = NAME if area.countries else GAZETTEER
            steps += [
                Step(key, country_area(code), Level.COUNTRY, Relation.COUNTRY, "", source)
                for code in inferred
                if code in countries.names()
            ]
        return steps

    def _step_in_name(self, area: Area) -> list[Step]:
        """Often only its key says that "dbr:Minato,_Tokyo" is in "dbr:Tokyo"."""
        if not area.key.startswith("dbr:") or ",_" not in area.key or area.key.endswith(")"):
            return []
        above = self.area(f"dbr:{area.key.partition(',_')[2]}")
        if above.level is Level.TOWN:
            # Campinas, São Paulo is in the state of that name, not in the city.
            if area.state or not above.city or _has_city_apart_from(area, above.city):
                return []
        elif above.level is not Level.REGION:
            return []
        level = _level_above(area, above, Relation.LOCATED_IN) if area.level else above.level
        return [Step(area.key, above, level, Relation.LOCATED_IN, "", NAME)] if level else []

    def _step_to_namesake(self, area: Area) -> list[Step]:
        """Likewise only its name may say that "Downtown Toronto" is in Toronto."""
        part = _PART_OF_CITY.fullmatch(self.graph[area.key].title)
        if not part or area.level not in (Level.TOWN, None):
            return []
        cities = (
            self.area(entity.key) for entity in self.graph.named(name_key(part[1] or part[2]))
        )
        return [
            Step(area.key, above, Level.TOWN, Relation.LOCATED_IN, "", NAME)
            for above in cities
            if above.level is Level.TOWN
            and above.city
            and above.city == gazetteer.usual_city(above.name)
            and area.city in (None, above.city)
            and area.state in ("", above.state)
            and area.countries <= {above.city.country}
        ]

    def _area(self, key: str) -> Area:
        if key.startswith("country:"):
            return country_area(key.removeprefix("country:"))
        entity = self.graph[key]
        name, qualifier = split_place(entity.title)
        if entity.is_a(Kind.BUILDING) and not entity.is_a(Kind.CITY):
            return Area(key, name, Level.SITE, *_qualified(qualifier))
        # "Luxembourg" and "Singapore" are cities as much as countries.
        code = _country_named(name) if qualifier in ("", "country") else None
        if code and not any(c.name == name for c in gazetteer.cities_named(name, code)):
            return country_area(code)._replace(name=name)
        if not entity.is_a(Kind.CITY) and (
            entity.is_a(Kind.FORMER_STATE) or _FORMER_STATE.search(name)
        ):
            return Area(key, name, Level.REGION, is_former=True)

        within, state = self._whereabouts(entity, qualifier)
        if len(within) > 1:
            # Wikidata lists every country that ever held a city: Bonn was French for a time.
            today = [c.country for c in gazetteer.cities_named(name) if c.country in within]
            within = frozenset(today[:1]) or within
        country = min(within) if len(within) == 1 else ""
        city = gazetteer.usual_city(name, country, state) if country or not qualifier else None
        if not entity.is_a(Kind.CITY) and _is_region(entity, name, qualifier, city, within):
            homes = frozenset(["US"] if gazetteer.american_state(name) else [])
            homes = within or homes or gazetteer.countries_with_region(name)
            return Area(key, name, Level.REGION, homes if len(homes) == 1 else frozenset())
        if city and city.name.lower() == name.lower():
            name = city.name  # The graph also has "Buenos aires".
        level = Level.TOWN if city or entity.is_a(Kind.CITY) else None
        return Area(key, name, level, within, state or (city.state if city else ""), city)

    def _whereabouts(self, entity: Entity, qualifier: str) -> tuple[frozenset[str], str]:
        """Return its countries and American state, from its name and the areas just above it."""
        within, state = _qualified(qualifier)
        stated = set()
        for key in (*entity[Relation.COUNTRY], *entity[Relation.LOCATED_IN]):
            name = split_place(self.graph[key].title)[0]
            if code := _country_named(name):
                stated.add(code)
            elif len(name) > 2:
                state = state or gazetteer.american_state(name)
        within = within or frozenset(stated or ["US"] * bool(state))
        return within, state if "US" in within else ""


def _country_named(name: str) -> str | None:
    return countries.code_of(name) if len(name) > 3 or name in ("US", "USA", "UK") else None


def _qualified(qualifier: str) -> tuple[frozenset[str], str]:
    """Return the country and American state that "Orange, Virginia" or "Ontario" point to."""
    last = qualifier.rpartition(", ")[2]
    if state := gazetteer.american_state(last):
        return frozenset(["US"]), state
    if code := _country_named(last):
        return frozenset([code]), ""
    homes = gazetteer.countries_with_region(last) if last else frozenset()
    return homes if len(homes) == 1 else frozenset(), ""


def _has_city_apart_from(area: Area, city: City) -> bool:
    names = (area.name, f"{area.name} City")  # As the gazetteer calls some boroughs.
    namesakes = [other for name in names for other in gazetteer.cities_named(name, city.country)]
    distances = [city.distance_km(other.latitude, other.longitude) for other in namesakes]
    return min(distances, default=0) > city.radius_km


def _is_region(
    entity: Entity, name: str, qualifier: str, city: City | None, within: frozenset[str]
) -> bool:
    """Berlin and Salzburg name regions too, but a bare name then means the city."""
    if _REGION.search(name) or (qualifier.islower() and _REGION.search(qualifier)):
        return True
    if qualifier == "U.S. state" or (
        not qualifier and len(name) > 2 and gazetteer.american_state(name)
    ):
        return True
    if entity.is_a(Kind.REGION):
        return not (city and name_key(city.name) == name_key(name) and entity.key[:3] != "wd:")
    homes = frozenset() if qualifier else gazetteer.countries_with_region(name)
    if within:
        homes &= within  # Paris is a department of France, which says nothing of Paris in Texas.
    return bool(homes) and not (city and (city.country in homes or city.population > 100_000))


def _level_above(area: Area, above: Area, relation: Relation) -> Level | None:
    """Return the level of an area that is said to hold another, or None if it cannot."""
    if above.level is Level.COUNTRY:
        # Another country than its own is a former one, or a namesake: the other Georgia.
        is_settled = area.state or (area.city and area.countries)
        home = frozenset(["US"]) if area.state else area.countries
        return Level.COUNTRY if not is_settled or home & above.countries else None
    if above.is_former or relation is Relation.COUNTRY:
        return None
    if area.level in (Level.SITE, None):
        return above.level or (Level.TOWN if area.level else Level.REGION)
    if above.level is Level.REGION:
        return Level.REGION
    if above.level is None:
        # DBpedia has Liverpool as part of Liverpool City Centre.
        return None if area.name in above.name and "Greater" not in above.name else Level.REGION
    if area.city and area.city == above.city:
        # The gazetteer lists some districts among their city's other names: Wieden for Vienna.
        return None if name_key(area.name) == name_key(area.city.name) else Level.TOWN
    # It also has New York City as part of Brooklyn, as well as the reverse.
    inner, outer = (a.city.population if a.city else 0 for a in (area, above))
    holds = area.level is Level.TOWN and above.level is Level.TOWN and outer > inner
    return Level.TOWN if holds else None
