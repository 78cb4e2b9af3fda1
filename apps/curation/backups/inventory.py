"""The files that a database names."""

from collections.abc import Iterable

from django.db.models import FileField, Model

from apps.catalog.storage import GRAPH_UPLOADS, UPLOADS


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


def is_upload(name: str) -> bool:
    return name.partition("/")[0] in {UPLOADS, GRAPH_UPLOADS}
