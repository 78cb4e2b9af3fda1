"""Django's PostgreSQL backend, made to accept whatever the embedded database does."""

import json
import re
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown

# PostgreSQL's text cannot hold NUL, which turns up in query strings, sheets and audio tags.
INSTEAD_OF_NUL = "\N{REPLACEMENT CHARACTER}"
NUL_IN_JSON = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")


class TextDumper(StrDumperUnknown):
    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", INSTEAD_OF_NUL))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: type[json.JSONEncoder] | None) -> Any:
        def dumps(value: Any) -> str:
            text = json.dumps(value, cls=encoder)
            return NUL_IN_JSON.sub(rf"\1{INSTEAD_OF_NUL}", text) if r"\u0000" in text else text

        return Jsonb(value, dumps=dumps)


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations
    # As on SQLite, forms and importers keep to a field's length, and its column takes any. So any
    # embedded site can be moved here.
    data_types = {
        **base.DatabaseWrapper.data_types,
        **dict.fromkeys(["CharField", "FileField", "SlugField"], "varchar"),
    }

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        connection.adapters.register_dumper(str, TextDumper)
        return connection
