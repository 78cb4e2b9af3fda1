"""A database's tables as its migrations describe them, and the last id that each gave out.

An id is printed on signs, so it is never given twice.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cache

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migration = tuple[str, str]  # An app's label, and the migration's name.
Tables = dict[str, type[Model]]


def applied_migrations() -> list[Migration]:
    """Return them in the order in which they ran."""
    recorder = MigrationRecorder(connection)
    if not recorder.has_table():
        return []
    return list(recorder.migration_qs.order_by("pk").values_list("app", "name"))


def unknown_among(migrations: Iterable[Migration]) -> list[str]:
    """Name those that only a newer release can have made."""
    return [".".join(key) for key in migrations if key not in _loader().disk_migrations]


def is_behind(migrations: Collection[Migration]) -> bool:
    return not _loader().graph.nodes.keys() <= set(migrations)


def tables_after(migrations: Iterable[Migration]) -> Tables:
    return _tables_after(frozenset(migrations))


@cache
def _tables_after(migrations: frozenset[Migration]) -> Tables:
    nodes = sorted(migrations & _loader().graph.nodes.keys())
    state = _loader().graph.make_state(nodes, real_apps=_loader().unmigrated_apps)
    return {
        model._meta.db_table: model
        for model in state.apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    }


@cache
def _loader() -> MigrationLoader:
    return MigrationLoader(None)


POSTGRESQL_SEQUENCES = """
    SELECT relname, pg_get_serial_sequence(pg_class.oid::regclass::text, attname) AS sequence
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE attidentity != '' AND NOT attisdropped AND pg_table_is_visible(pg_class.oid)
"""


def last_ids() -> dict[str, int]:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                f"SELECT relname, pg_sequence_last_value(sequence) FROM ({POSTGRESQL_SEQUENCES}) s"
            )
        elif cursor.execute("SELECT 1 FROM sqlite_master WHERE name='sqlite_sequence'").fetchone():
            cursor.execute("SELECT name, seq FROM sqlite_sequence")
        return {table: last for table, last in cursor.fetchall() if last}


@transaction.atomic
def move_past(ids: Mapping[str, int]) -> None:
    """Have each of these tables that gives out ids go on from at least this one."""
    present = last_ids()
    behind = {table: last for table, last in ids.items() if last > present.get(table, 0)}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(POSTGRESQL_SEQUENCES)
            for table, sequence in cursor.fetchall():
                if table in behind:
                    cursor.execute("SELECT setval(%s, %s)", [sequence, behind[table]])
        else:
            for table in behind.keys() & set(connection.introspection.table_names()):
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute(
                    "INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, behind[table]]
                )
