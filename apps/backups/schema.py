"""A database's tables, as the migrations that it has been through describe them."""

from collections.abc import Collection, Iterable
from functools import cache

from django.db import connection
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
