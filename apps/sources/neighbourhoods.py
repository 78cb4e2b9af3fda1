"""Fetching the part of a graph that matters to one place.

All of it is gathered before any of it is stored, so a failure leaves the earlier facts in place.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from pyoxigraph import NamedNode, Triple

from apps.catalog import countries
from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.knowledge.graph.atlas import MAX_STEPS, Atlas, Level
from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.links import Linker
from apps.knowledge.models import Source
from apps.knowledge.rdf.facts import Extractor
from apps.knowledge.rdf.iris import iri_of, key_of
from apps.knowledge.rdf.vocabulary import RELATIONS, SAME_AS, TIES, WHEREABOUTS, Relation
from apps.knowledge.sources import replace_source
from apps.knowledge.spreading.profile_reader import BROADER_STEPS
from apps.sources.dialects import Dialect

# With fewer than the first in its town, a place's regions are searched too.
ENOUGH_MUSICIANS = 30
MAX_MUSICIANS = 1000

_NAMING = (Relation.LABEL, Relation.IS_A)
_OF_AREAS = (*_NAMING, *WHEREABOUTS, Relation.SAME_AS)
_OF_TERMS = (*_NAMING, *WHEREABOUTS, Relation.BROADER)
_UPWARDS = (*WHEREABOUTS, Relation.BROADER)
_FROM_PLACES = (Relation.STYLE, Relation.MOVEMENT, Relation.CATEGORY, Relation.IS_A)
_FROM_MUSICIANS = (*TIES, Relation.GENRE, Relation.MOVEMENT, Relation.OCCUPATION)


class FetchedGraph(Graph):
    """Triples in memory, read as an import would read them."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        extractor = Extractor()
        extractor.read(triples)
        self._facts: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for subject, relation, target, value in extractor.take():
            self._facts[subject].append((relation, target or value, ""))

    def __getitem__(self, key: str) -> Entity:
        return Entity(key, self._facts.get(key, ()))

    def subjects(self, relations: Collection[Relation], target: str) -> list[str]:
        return sorted(key for key in self._facts if any(target in self[key][r] for r in relations))


class Neighbourhood:
    """Begins as a place, its styles and the areas that hold it."""

    def __init__(self, dialect: Dialect, iri: str) -> None:
        self.dialect, self.key = dialect, key_of(iri)
        self.triples = own = dialect.describe([iri], Relation, countries.LANGUAGES)
        self._described = {iri}
        found = own
        for _ in range(MAX_STEPS):
            found = self._follow(found, WHEREABOUTS, _OF_AREAS, countries.LANGUAGES)
        self._add_terms(own, _FROM_PLACES)
        self.atlas = Atlas(FetchedGraph(self.triples))
        self.steps = self.atlas.ascend([self.key])

    def add_musicians(self, progress: Progress) -> None:
        progress.begin(f"Asking {self.dialect.name} for musicians")
        fame = self._find_musicians()
        kept = sorted(fame, key=lambda iri: (-fame[iri], iri))[:MAX_MUSICIANS]
        if len(kept) < len(fame):
            progress.note(f"Of {len(fame):,} musicians, the {len(kept):,} best known are kept.")
        progress.begin(f"Fetching the facts of {len(kept):,} musicians")
        found = self.dialect.describe(kept, Relation)
        self.triples = self.triples | found
        self._described.update(kept)
        progress.begin("Fetching their towns and genres")
        self._add_terms(found, _FROM_MUSICIANS)
        progress.count("musicians", len(kept))

    def _find_musicians(self) -> dict[str, int]:
        def at(*levels: Level) -> list[str]:
            keys = (step.area.key for step in self.steps if step.level in levels)
            return list(dict.fromkeys(map(iri_of, keys)))

        circles = [[iri_of(self.key), *at(Level.SITE, Level.TOWN)], *zip(at(Level.REGION))]
        fame: dict[str, int] = {}
        for areas in circles:
            if len(fame) < ENOUGH_MUSICIANS:
                fame |= self.dialect.musicians(areas, inside=False)
                fame |= self.dialect.musicians(areas, inside=True)
        return fame

    def _add_terms(self, triples: set[Triple], along: Collection[Relation]) -> None:
        found = self._follow(triples, along, _OF_TERMS)
        for _ in range(BROADER_STEPS):
            found = self._follow(found, _UPWARDS, _OF_TERMS)

    def _follow(
        self,
        triples: set[Triple],
        along: Collection[Relation],
        wanted: Collection[Relation],
        languages: Collection[str] = (),
    ) -> set[Triple]:
        """Fetch and return the wanted facts of whatever is new at the end of these relations."""
        ends = {
            triple.object.value
            for triple in triples
            if RELATIONS.get(triple.predicate.value) in along
            and isinstance(triple.object, NamedNode)
            and triple.object.value.startswith(self.dialect.namespace)
        }
        found = self.dialect.describe(ends - self._described, wanted, languages)
        self._described |= ends
        self.triples = self.triples | found
        return found


def fetch_neighbourhood(dialect: Dialect, place: Place, progress: Progress) -> None:
    """Store a place's neighbourhood as a source of its own, in place of the one fetched before."""
    progress.begin(f"Asking {dialect.name} about {place.name}")
    given = _iri_of(place, dialect)
    iri = dialect.resolve(given)
    if not iri or not (neighbourhood := Neighbourhood(dialect, iri)).triples:
        raise ExpectedError(f"{dialect.name} has nothing on {given}.")
    neighbourhood.add_musicians(progress)
    if iri != given:
        neighbourhood.triples.add(Triple(NamedNode(given), NamedNode(SAME_AS), NamedNode(iri)))

    # A source is found again by its origin, since the place may have been renamed since.
    earlier = Source.objects.live().filter(origin=iri).first()
    name = f"{dialect.name}, around {place.name} ({key_of(iri).partition(':')[2][:150]})"
    replace_source(earlier.name if earlier else name, neighbourhood.triples, progress, origin=iri)


def _iri_of(place: Place, dialect: Dialect) -> str:
    """Return the place's own IRI, or else one that it is linked to by name."""
    keys = [key_of(place.iri.strip())]
    if not keys[0].startswith(("wd:", "dbr:")):
        keys = Linker().place_links(place)[0].keys
    iris = [iri_of(key) for key in keys if key.startswith(("wd:", "dbr:"))]
    if not iris:
        raise ExpectedError(
            f"{place.name} has no Wikidata or DBpedia IRI. Find it on Wikidata first."
        )
    iri = min(iris, key=lambda iri: not iri.startswith(dialect.namespace))
    try:
        return NamedNode(iri).value
    except ValueError:
        raise ExpectedError(f"“{iri}” is not a valid IRI.") from None
