"""Finding a catalogue's place, and its city, in the graph by name."""

import re
from typing import NamedTuple

from apps.catalog import countries
from apps.catalog.geo import distance_m
from apps.knowledge.graph import gazetteer
from apps.knowledge.graph.atlas import Area, Atlas, Level
from apps.knowledge.graph.entities import Entity
from apps.knowledge.graph.gazetteer import NEAR_KM, City
from apps.knowledge.matchers.matches import Match, alone_in_namespace, doubt, not_outshone
from apps.knowledge.rdf.iris import namespace_of
from apps.knowledge.rdf.names import name_key, split_place
from apps.knowledge.rdf.vocabulary import TIES, WHEREABOUTS, Kind, Relation

SAME_CITY_KM = 50
SAME_SPOT_M = 500
OUTSHINES = 3  # A sight has this many times the sitelinks of its shop or its gate.

Position = tuple[float, float]

_TRANSIT = re.compile(
    r"\b(?:metro|railway|subway|tram|bus|transit|underground|\w-bahn) (?:st|halt)"
)
_STATION = re.compile(r"station|bahnhof|gare|stazione|estaci|dworzec|[駅站]", re.IGNORECASE)


class Town(NamedTuple):
    """The city of a place, as far as the catalogue and the gazetteer know it."""

    name: str = ""
    country: str = ""
    state: str = ""
    city: City | None = None  # Set only where a position or a state leaves no doubt.
    is_from_position: bool = False
    is_only_near: bool = False

    @property
    def name_keys(self) -> list[str]:
        """Its name, and the gazetteer's if that is another: Vienna for Wien."""
        known = self.city or gazetteer.usual_city(self.name, self.country, self.state)
        names = [self.name, known.name] if known else [self.name]
        return list(dict.fromkeys(map(name_key, names)))


def town_of(city: str, country: str, latitude: float | None, longitude: float | None) -> Town:
    """Read a place's own fields. Its city may be like "Paris, Texas", or empty."""
    name, qualifier = split_place(city)
    state = gazetteer.american_state(qualifier) if country in ("", "US") else ""
    country = country or ("US" if state else countries.code_of(qualifier) or "")
    if latitude is None or longitude is None:
        named = gazetteer.cities_named(name, country, state) if state else []
        return Town(name, country, state, named[0] if named else None)

    here = gazetteer.city_at(latitude, longitude, country)
    if not name and here:
        found, is_inside = here
        return Town(found.name, found.country, found.state, found, True, not is_inside)
    for found in gazetteer.cities_named(name, country, state) if name else []:
        if found.distance_km(latitude, longitude) <= SAME_CITY_KM:
            return Town(name, found.country, found.state, found)
    if here:
        return Town(name, here[0].country, state or here[0].state)
    return Town(name, country, state)


def match_town(atlas: Atlas, town: Town) -> Match:
    if not town.name:
        return Match()
    centre = (town.city.latitude, town.city.longitude) if town.city else None
    entities = {e.key: e for key in town.name_keys for e in atlas.graph.named(key)}
    areas = [
        area
        for key in sorted(entities)
        if _is_somewhere(atlas, entities[key])
        and (area := atlas.area(key)).level in (Level.TOWN, None)
        and not _is_elsewhere(atlas, area, town)
        and (_distance_m(entities[key], centre) or 0) <= SAME_CITY_KM * 1000
    ]
    # The graph gives Venice no country. It stays a candidate for Venice in California, but as
    # the bare name usually means another city, it is never chosen unseen.
    likely = [area for area in areas if not _is_usually_another(area, town)]
    if town.city and (same := [area.key for area in likely if area.city == town.city]):
        return Match(tuple(same))

    confirmed = [area for area in likely if _is_confirmed(atlas, area, town)]
    pool = confirmed or likely
    # Wikipedia gives the bare title to the one city that a name means: Boston, not Boston, Georgia.
    primary = [area for area in confirmed if _is_primary(entities[area.key])]
    if len(primary) == 1:
        pool = [a for a in pool if a in primary or (a.city and a.city == primary[0].city)]
    keys = tuple(area.key for area in pool)
    identities = {area.city.id if area.city else area.key for area in pool}
    if len(identities) == 1 or (pool and alone_in_namespace(keys) == keys):
        return Match(keys)
    return doubt(sorted((area.key for area in areas), key=lambda key: -atlas.size(key)))


def match_place(
    atlas: Atlas, name: str, town: Town, town_keys: tuple[str, ...], position: Position | None
) -> Match:
    """A name alone is not enough: its namesake must be at the same spot, or else in the city."""
    graph, key = atlas.graph, name_key(split_place(name)[0])
    here: list[Entity] = []
    unplaced: list[Entity] = []
    doubtful = []
    for entity in graph.named(key):
        away_m = _distance_m(entity, position)
        if (away_m or 0) > SAME_CITY_KM * 1000:
            continue
        if atlas.area(entity.key).level in (Level.REGION, Level.COUNTRY):
            continue
        if not _is_somewhere(atlas, entity):
            doubtful += [entity.key] * _is_undescribed(entity)
        elif (away_m or 0) > SAME_SPOT_M or _is_only_its_stop(atlas, entity, name):
            doubtful.append(entity.key)
        else:
            (unplaced if away_m is None else here).append(entity)

    in_town = _match_in_town(atlas, name, town, town_keys, unplaced)
    if here:
        best = [entity.key for entity in not_outshone(here, OUTSHINES)]
        if keys := alone_in_namespace(best):
            spaces = set(map(namespace_of, keys))
            return Match((*keys, *(k for k in in_town.keys if namespace_of(k) not in spaces)))
        return doubt(best)
    if in_town.keys:
        return in_town
    alike = [
        other
        for other in (graph.subjects([Relation.RESEMBLES], key) if position else ())
        if (_distance_m(graph[other], position) or 0) <= SAME_SPOT_M
    ]
    return doubt([*alike, *in_town.candidates, *doubtful])


def _match_in_town(
    atlas: Atlas, name: str, town: Town, town_keys: tuple[str, ...], named: list[Entity]
) -> Match:
    base, qualifier = split_place(name)
    town_names = {*(town.name_keys if town.name else []), *filter(None, [name_key(qualifier)])}
    is_placed = bool(town_names) and not town.is_only_near
    sure, possible, nearby = [], [], []
    for entity in named:
        area = atlas.area(entity.key)
        if _is_elsewhere(atlas, area, town):
            continue
        steps = atlas.ascend([entity.key])
        towns = [step.area for step in steps if step.level is Level.TOWN]
        theirs = split_place(entity.title)[1]
        names = {name_key(n) for n in (split_place(theirs)[0], area.name) if n}
        names |= {name_key(t.name) for t in towns if not _is_elsewhere(atlas, t, town)}
        if names & town_names or any(t.key in town_keys for t in towns):
            sure.append(entity.key)
        elif not (is_placed and (theirs or area.level is not Level.SITE or _has_city(towns))):
            possible.append(entity)
        elif entity.is_fetched and not entity.positions and _may_hold(town, towns):
            nearby.append(entity.key)  # Wikidata may not say that Westminster is in London.

    if keys := alone_in_namespace(sure):
        return Match(keys)
    keys = tuple(entity.key for entity in possible)
    is_unmistakable = (
        not sure
        and alone_in_namespace(keys) == keys
        and all(
            not split_place(entity.title)[1]
            and (
                town.country in atlas.stated_countries(entity.key) and not is_placed
                if town.country
                else not is_placed and len(base.split()) > 1
            )
            for entity in possible
        )
    )
    return Match(keys) if keys and is_unmistakable else doubt(sure or [*keys, *nearby])


def _distance_m(entity: Entity, position: Position | None) -> float | None:
    if position is None:
        return None
    return min((distance_m(*position, *point) for point in entity.positions), default=None)


def _is_undescribed(entity: Entity) -> bool:
    return entity.is_fetched and not (entity[Relation.IS_A] or entity[Relation.TYPE])


def _is_only_its_stop(atlas: Atlas, entity: Entity, name: str) -> bool:
    """Stations take the name of the sight beside them."""
    types = atlas.graph.types([entity.key])
    return any(map(_TRANSIT.search, types)) and not _STATION.search(name)


def _may_hold(town: Town, others: list[Area]) -> bool:
    """Whether none of the others is known to be outside it."""
    ours, cities = town.city, (other.city for other in others if other.city)
    return all(ours and ours.distance_km(c.latitude, c.longitude) <= NEAR_KM for c in cities)


def _has_city(towns: list[Area]) -> bool:
    return any(town.level is Level.TOWN for town in towns)


def _is_somewhere(atlas: Atlas, entity: Entity) -> bool:
    """A city is not the band, the genre or the person of the same name."""
    if entity.is_a(Kind.CITY, Kind.BUILDING) or entity[Relation.POSITION]:
        return True
    if entity.is_a(Kind.MUSICIAN, Kind.PERSON, Kind.NON_MUSICIAN, Kind.GENRE):
        return False
    if any(entity[relation] for relation in (*TIES, Relation.GENRE)):
        return False
    return any(entity[relation] for relation in WHEREABOUTS) or bool(
        atlas.size(entity.key) or atlas.graph.subjects(WHEREABOUTS, entity.key)
    )


def _is_elsewhere(atlas: Atlas, area: Area, town: Town) -> bool:
    stated = atlas.stated_countries(area.key)
    if town.country and stated and town.country not in stated:
        return True
    return bool(town.state and stated and area.state and town.state != area.state)


def _is_usually_another(area: Area, town: Town) -> bool:
    if not area.city:
        return False
    if town.city and name_key(town.city.name) == name_key(area.city.name):
        return town.city != area.city
    return town.country not in ("", area.city.country) or town.state not in ("", area.city.state)


def _is_confirmed(atlas: Atlas, area: Area, town: Town) -> bool:
    return town.country in atlas.stated_countries(area.key) or bool(
        area.city and area.city.country == town.country
    )


def _is_primary(entity: Entity) -> bool:
    return (
        entity.key.startswith("dbr:")
        and entity.is_a(Kind.CITY)
        and not split_place(entity.title)[1]
    )
