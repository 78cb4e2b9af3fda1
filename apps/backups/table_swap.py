"""Putting a backup's tables in place of a database's own, in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.core.management.sql import emit_post_migrate_signal
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import AutoField, Max

from apps.backups import rows, schema
from apps.backups.archives import Reader
from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress


@contextmanager
def replaced_database(backup: Reader, progress: Progress) -> Iterator[None]:
    """Load the backup and bring it up to date. This is committed only if the block succeeds."""
    # SQLite changes a schema only with these checks off, and cannot turn them off midway.
    with connection.constraint_checks_disabled(), transaction.atomic():
        earlier_ids = schema.last_ids()
        _drop_tables()
        tables = _load_tables(backup, progress)
        floors = [earlier_ids, backup.manifest.last_ids, _highest_ids(tables)]
        last_ids = {table: max(ids.get(table, 0) for ids in floors) for f in floors for table in f}
        schema.move_past(last_ids)
        ContentType.objects.clear_cache()
        if schema.is_behind(backup.manifest.migrations):
            progress.begin("Upgrading the database")
            _migrate()
            schema.move_past(last_ids)
        yield


def settle() -> None:
    """Make a database that has just been replaced as small and quick as it can be."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")  # It holds a whole site.
    else:
        connection.cursor().execute("ANALYZE")


def _drop_tables() -> None:
    drop = connection.SchemaEditorClass.sql_delete_table
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(drop % {"table": connection.ops.quote_name(table)})


def _load_tables(backup: Reader, progress: Progress) -> schema.Tables:
    tables = schema.tables_after(backup.manifest.migrations)
    with connection.schema_editor() as editor:  # It adds keys and indexes at the end.
        for model in tables.values():
            if not model._meta.auto_created:  # Those come with the model that has the field.
                editor.create_model(model)
        for name, model in progress.over("Restoring tables", tables.items()):
            try:
                rows.write(model, backup.batches(name))
            except DatabaseError as error:
                raise ExpectedError(f"The table {name} could not be restored: {error}") from error
    recorder = MigrationRecorder(connection)
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(
        recorder.Migration(app=app, name=name) for app, name in backup.manifest.migrations
    )
    return tables


def _highest_ids(tables: schema.Tables) -> dict[str, int]:
    return {
        name: model._base_manager.aggregate(highest=Max("pk"))["highest"] or 0
        for name, model in tables.items()
        if isinstance(model._meta.pk, AutoField)
    }


def _migrate() -> None:
    def check_keys(action: str, *details: Any) -> None:
        """PostgreSQL alters no table whose keys are still to be checked."""
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    executor = MigrationExecutor(connection, check_keys)
    executor.migrate(executor.loader.graph.leaf_nodes())
    emit_post_migrate_signal(0, False, connection.alias)  # New permissions, and roles' shares.
