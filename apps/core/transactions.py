"""Transactions take turns on both databases, so what one has read is true until it commits.

SQLite has one writer, and placemusic/postgresql does the same with a lock. Statements outside a
transaction wait for no turn on PostgreSQL.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def out_of_turn() -> Iterator[None]:
    """A transaction that locks its own rows, and so need not wait for others on PostgreSQL."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if is_outermost and connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        yield
