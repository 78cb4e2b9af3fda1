"""The graph in the database: the live sources' facts, less those that curators rejected."""

from collections.abc import Collection
from functools import lru_cache

from django.db import connection

from apps.knowledge.graph.entities import Entity, Graph
from apps.knowledge.models import Fact, RejectedFact, Source
from apps.knowledge.rdf.vocabulary import Relation

ENTITIES_KEPT = 50_000


class StoredGraph(Graph):
    # Linking makes several tiny look-ups a name, and building each in the ORM would take ten times
    # as long as running it. Sources are filtered here, so that no plan prefers their index.
    FACTS = (
        "SELECT source_id, relation, COALESCE(object, value) "
        f"FROM {Fact._meta.db_table} WHERE subject = %s"
    )
    SUBJECTS = f"SELECT source_id, subject, relation FROM {Fact._meta.db_table} WHERE object = %s"

    def __init__(self) -> None:
        self._sources = dict(Source.objects.live().values_list("pk", "name"))
        self._rejected = {fact.as_stored for fact in RejectedFact.objects.all()}
        self._cursor = connection.cursor()  # Opening one costs more than a look-up.
        self._entity = lru_cache(ENTITIES_KEPT)(self._load)
        self.version = repr((sorted(self._sources.items()), sorted(self._rejected)))

    @property
    def is_empty(self) -> bool:
        return not self._sources

    def __getitem__(self, key: str) -> Entity:
        return self._entity(key)

    def subjects(self, relations: Collection[Relation], target: str) -> list[str]:
        query = f"{self.SUBJECTS} AND relation IN ({', '.join(['%s'] * len(relations))})"
        return sorted(
            {
                subject
                for _, subject, relation in self._rows(query, target, *map(str, relations))
                if (subject, relation, target) not in self._rejected
            }
        )

    def _load(self, key: str) -> Entity:
        return Entity(
            key,
            (
                (relation, target, self._sources[source_id])
                for source_id, relation, target in self._rows(self.FACTS, key)
                if (key, relation, target) not in self._rejected
            ),
        )

    def _rows(self, query: str, *parameters: str) -> list[tuple[int, str, str]]:
        if self.is_empty:
            return []
        self._cursor.execute(query, parameters)
        return [row for row in self._cursor.fetchall() if row[0] in self._sources]
