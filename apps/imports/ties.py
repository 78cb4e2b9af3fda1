"""Importing a sheet of ties: what curators know of musicians and places, and no graph does."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext

from apps.catalog import cells, lookup
from apps.catalog.lookup import Lookup
from apps.catalog.models import Alias, Musician, Place
from apps.core.names import fold, some_of, tidy
from apps.core.sheets import CellError, Layout, Problems, Row, parse_sheet, split_list
from apps.curation.history.imports import importing
from apps.imports.changes import check_length, note_ignored
from apps.jobs.progress import Progress
from apps.knowledge.graph import gazetteer
from apps.knowledge.matchers.musicians import spellings_of
from apps.knowledge.models import AddedFact
from apps.knowledge.rdf.names import name_key
from apps.knowledge.rdf.vocabulary import Relation

COLUMNS = {
    "musician": ["artist", "composer", "musician id", "musiker", "komponist", "musicien"],
    "tie": ["relation", "connection", "bezug", "beziehung", "lien"],
    "place": ["place name", "place id", "sight", "ort", "lieu"],
    "city": ["town", "stadt", "ville"],
    "country": ["land", "pays"],
    "note": ["notes", "public note", "anmerkung"],
    "source": ["reference", "quelle"],
}
REQUIRED = [["musician"], ["tie"], ["place", "city"]]

# The first word of each is the one that errors offer.
WORDS = {
    Relation.BORN_IN: "born, birth, birthplace, geboren, né, née, nato, nacido",
    Relation.DIED_IN: "died, death, gestorben, mort, morte, morto, fallecido",
    Relation.BURIED_IN: "buried, burial, grave, tomb, begraben, enterré, sepolto, enterrado",
    Relation.LIVED_IN: "lived, lives, residence, home, stayed, lebte, wohnte, vécu",
    Relation.WORKED_IN: "worked, works, employed, wirkte, arbeitete, travaillé",
    Relation.PERFORMED_IN: "performed, performs, played, sang, concert, spielte, joué",
    Relation.PREMIERED_IN: "premiered, premiere, first performance, uraufführung, création",
    Relation.FORMED_IN: "formed, founded, gegründet, fondé",
    Relation.CAME_FROM: "came from, comes from, from, origin, hometown",
    Relation.NAMED_AFTER: "named after, named for, namesake, benannt nach",
}
FOUNDED = {"founded", "gegrundet", "fonde"}
FILLERS = {"was", "is", "in", "at", "here", "there", "hier", "a", "ici"}
_RELATIONS = {fold(word): tie for tie, words in WORDS.items() for word in words.split(", ")}

Key = tuple[int, str, int | None, str, str]  # Musician, relation, place, city and country.


def import_ties(
    name: str,
    data: bytes,
    progress: Progress,
    *,
    overwrite: bool = False,
    layout: Layout | None = None,
    dry_run: bool = False,
    author_id: int | None = None,
) -> None:
    """Add every tie in the sheet, or none. A tie that is here already takes the sheet's notes."""
    sheet = parse_sheet(name, data, COLUMNS, REQUIRED, layout=layout)
    note_ignored(sheet, progress)
    problems = Problems(name)
    reader = Reader()
    read: dict[Key, tuple[int, AddedFact]] = {}
    for row in progress.over("Reading ties", sheet.rows):
        with problems.at(row.number):
            for fact in reader.facts_in(row):
                number, first = read.setdefault(_key(fact), (row.number, fact))
                if (first.public_note, first.note) != (fact.public_note, fact.note):
                    raise CellError(f"row {number} has the same tie with another note.")
    problems.raise_any()

    with nullcontext() if dry_run else importing(name, progress, author_id):
        stored = {_key(fact): fact for fact in AddedFact.objects.all()}
        added = [fact for key, (_, fact) in read.items() if key not in stored]
        updated = [
            stored[key]
            for key, (number, fact) in read.items()
            if key in stored and _update(stored[key], fact, number, overwrite, progress)
        ]
        progress.count("added", len(added))
        if not dry_run:
            AddedFact.objects.bulk_create(added)
            AddedFact.objects.bulk_update(updated, ["public_note", "note"], batch_size=500)
    if reader.empty_cities:
        cities = some_of(sorted(reader.empty_cities))
        progress.note(f"No place names these as its city, so check their spelling: {cities}.")


def _key(fact: AddedFact) -> Key:
    return fact.musician_id, fact.relation, fact.place_id, name_key(fact.city), fact.country


def _update(old: AddedFact, new: AddedFact, row: int, overwrite: bool, progress: Progress) -> bool:
    """An empty cell empties nothing, and what a curator typed stays."""
    outcome = "unchanged"
    for field in ("public_note", "note"):
        if (text := getattr(new, field)) in ("", before := getattr(old, field)):
            continue
        if before and not (old.is_imported or overwrite):
            progress.note(f"Row {row}: a curator’s note is kept: “{before}”")
            continue
        if before:
            progress.note(f"Row {row}: this note is replaced: “{before}”")
        setattr(old, field, text)
        outcome = "updated"
    progress.count(outcome)
    return outcome == "updated"


class Reader:
    def __init__(self) -> None:
        self._places = lookup.places()
        self._musicians = Lookup("musician", Musician.objects.values_list("pk", "name"))
        others = [*Alias.objects.values_list("musician", "name")]
        for pk, name in [*others, *Musician.objects.values_list("pk", "imported_as")]:
            self._musicians.ids_by_name.setdefault(fold(name), [pk])
        self._city_of: dict[int, str] = {}
        self._countries: dict[str, set[str]] = defaultdict(set)  # By a city as places spell it.
        for pk, city, country in Place.objects.exclude(city="").values_list(
            "pk", "city", "country"
        ):
            self._city_of[pk] = city
            self._countries[city].add(country)
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for city in sorted(self._countries):
            self._spellings[_usual_key(city)].append(city)
        self.empty_cities: set[str] = set()

    def facts_in(self, row: Row) -> Iterator[AddedFact]:
        texts = {column: tidy(text) for column, text in row.cells.items()}
        if missing := [" or ".join(group) for group in REQUIRED if not texts.keys() & group]:
            raise CellError(f"it names no {missing[0]}.")
        notes = {"public_note": texts.get("note", ""), "note": texts.get("source", "")}
        for field, text in notes.items():
            check_length(AddedFact, field, text)
        musician_id = self._musician(texts["musician"])
        relations = [_relation(words) for words in split_list(texts["tie"], ";,") or [texts["tie"]]]
        ends: list[dict[str, int | str]]
        if "place" in texts:
            if founded := FOUNDED.intersection(map(fold, split_list(texts["tie"], ";,"))):
                raise CellError(
                    f"“{min(founded)}” can mean two things. Write “formed” if a band began here, "
                    "or “worked” for the place’s founder."
                )
            ends = [{"place_id": self._place(texts["place"], texts.get("city", ""))}]
        elif Relation.NAMED_AFTER in relations:
            raise CellError("only a place can be named after a musician.")
        else:
            country = cells.country(texts["country"]) if "country" in texts else ""
            ends = [
                {"city": one, "country": country} for one in self._cities(texts["city"], country)
            ]
        for relation in relations:
            for end in ends:
                yield AddedFact(
                    musician_id=musician_id, relation=relation, is_imported=True, **end, **notes
                )

    def _musician(self, name: str) -> int:
        known = (one for one in spellings_of(name) if fold(one) in self._musicians.ids_by_name)
        is_known = fold(name) in self._musicians.ids_by_name
        return _find(self._musicians, name if is_known else next(known, name))

    def _place(self, name: str, city: str) -> int:
        """Beside a place, a city tells it from its namesakes."""
        cities = self._spellings.get(_usual_key(city), ()) if city else ()
        namesakes = self._places.ids_by_name.get(fold(name), ())
        there = [pk for pk in namesakes if self._city_of.get(pk) in cities]
        if len(namesakes) > 1 and len(there) == 1:
            return there[0]
        pk = _find(self._places, name)
        if city and pk in self._city_of and self._city_of[pk] not in cities:
            raise CellError(f"the place “{name}” is in {self._city_of[pk]}, not in {city}.")
        return pk

    def _cities(self, name: str, country: str) -> list[str]:
        """Return the city as our places spell it, which may be both Wien and Vienna."""
        check_length(AddedFact, "city", name)
        if not (spellings := self._spellings.get(_usual_key(name))):
            self.empty_cities.add(name)
            return [name]
        countries = set().union(*(self._countries[city] for city in spellings)) - {""}
        if len(countries) > 1 and not country:
            listed = " and in ".join(sorted(countries))
            raise CellError(f"there is a {name} in {listed}. Say which in a country column.")
        return spellings


def _find(among: Lookup, text: str) -> int:
    try:
        return among(text)
    except CellError as error:
        raise CellError(f"{error}{among.hint(text)}") from None


def _relation(text: str) -> Relation:
    words = " ".join(word for word in fold(text).split() if word not in FILLERS)
    if words not in _RELATIONS:
        offered = ", ".join(words.partition(",")[0] for words in WORDS.values())
        raise CellError(f"“{text}” is not a tie. Choose from: {offered}.")
    return _RELATIONS[words]


def _usual_key(city: str) -> str:
    """Return one key for Wien and Vienna."""
    known = gazetteer.usual_city(city)
    return name_key(known.name if known else city)
