"""The last id that each table gave out. An id is printed on signs, so it is never given twice."""

from collections.abc import Mapping

from django.db import connection, transaction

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
