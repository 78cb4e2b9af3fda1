"""The files that a database names, and what is stored under those names."""

from collections.abc import Iterable

from django.db.models import FileField, Model

from apps.backups import schema
from apps.core.storage import GRAPH_UPLOADS, UPLOADS, media
from apps.core.storage.integrity import sha256_of


def named_files(models: Iterable[type[Model]]) -> dict[str, str]:
    """Return the content of every file field, each with one of its rows, such as "track 7"."""
    names: dict[str, str] = {}
    for model in models:
        for field in model._meta.local_concrete_fields:
            if isinstance(field, FileField):
                rows = model._base_manager.order_by().values_list(field.name, "pk")
                kind = str(model._meta.verbose_name)
                names.update((name, f"{kind} {pk}") for name, pk in rows.iterator() if name)
    return names


def files_of_site() -> set[str]:
    """Of a newer release's database we know none, and so leave them for `check_data`."""
    applied = schema.applied_migrations()
    if schema.unknown_among(applied):
        return set()
    return set(named_files(schema.tables_after(applied).values()))


def sha256_of_stored(name: str) -> str | None:
    try:
        return sha256_of(media.chunks(name))
    except FileNotFoundError:
        return None
    except OSError:  # A file that its disk cannot read back is as good as empty.
        return sha256_of([])


def is_upload(name: str) -> bool:
    return name.partition("/")[0] in {UPLOADS, GRAPH_UPLOADS}
