"""Django's PostgreSQL backend, made to store whatever the embedded database would."""

import json
import re
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown

from apps.core.outages import patience_s

TEXT_FIELDS = ["CharField", "FileField", "SlugField", "TextField"]
INTEGER_FIELDS = [
    "IntegerField",
    "PositiveIntegerField",
    "PositiveSmallIntegerField",
    "SmallIntegerField",
]
# PostgreSQL's text cannot hold NUL, which turns up in query strings, sheets and audio tags.
INSTEAD_OF_NUL = "\N{REPLACEMENT CHARACTER}"
NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")

# A machine that vanishes during a transaction loses its locks within half a minute.
NOTICE_LOST_CLIENT = """
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = '30s'
"""


class TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", INSTEAD_OF_NUL))


class DatabaseOperations(operations.DatabaseOperations):
    def integer_field_range(self, internal_type: str) -> tuple[int, int]:
        is_positive = internal_type.startswith("Positive")
        return super().integer_field_range(
            "PositiveBigIntegerField" if is_positive else "BigIntegerField"
        )

    def lookup_cast(self, lookup_type: str, internal_type: str | None = None) -> str:
        """Our columns' own collation knows the capitals of A to Z alone."""
        cast = super().lookup_cast(lookup_type, internal_type)
        return cast.replace("UPPER(%s::text)", 'UPPER(%s::text COLLATE "default")')

    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        def dumps(value: Any) -> str:
            text = json.dumps(value, cls=encoder)
            return NUL_IN_JSON.sub(rf"\1{INSTEAD_OF_NUL}", text) if r"\u0000" in text else text

        return Jsonb(value, dumps=dumps)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # As on SQLite, forms and importers keep to a field's limits, and its column takes anything.
    # So any embedded site can be moved here.
    data_types = {
        **base.DatabaseWrapper.data_types,
        **dict.fromkeys(TEXT_FIELDS, "text"),
        **dict.fromkeys(INTEGER_FIELDS, "bigint"),
    }
    # Names sort alike on every server, whatever its locale, and so ties are broken alike.
    data_types_suffix = {
        **base.DatabaseWrapper.data_types_suffix,
        **dict.fromkeys(TEXT_FIELDS, 'COLLATE "C"'),
    }

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, TextDumper)
        return connection

    def init_connection_state(self) -> None:
        super().init_connection_state()
        with self.wrap_database_errors:
            self.connection.execute(NOTICE_LOST_CLIENT)
            if wait_s := patience_s.get():
                self.connection.execute(f"SET lock_timeout = {round(wait_s * 1000)}")
