"""Putting changes into words, while the things that they name still exist."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from django.db.models import Model
from django.utils.text import capfirst

from apps.catalog.models import Genre, Musician, Track
from apps.curation.history.snapshots import editable_fields, tag_id_of
from apps.curation.models import Tracked
from apps.tagging.models import Tag

VERDICTS = {True: "yes", False: "no", None: ""}
UNSHOWN = {"id", "created_at", "approved_at"}  # The entry itself says as much.


class Describer:
    def __init__(self, model: type[Tracked], unsaved: Iterable[Model] = ()) -> None:
        self.model, self._fields = model, editable_fields(model)
        names = {(type(item), item.pk): str(item) for item in unsaved}
        self._name = cache(lambda model, pk: names.get((model, pk)) or _name(model, pk))
        self._choices = cache(lambda key: dict(self._fields[key].flatchoices))

    def lines(self, changes: Mapping[str, list[Any]]) -> list[list[str]]:
        return [
            [self._label(key), *(self._text(key, value) for value in values)]
            for key, values in changes.items()
            if key not in UNSHOWN and any(value not in (None, "") for value in values)
        ]

    def labels(self, keys: Iterable[str]) -> str:
        return ", ".join(sorted(map(self._label, keys)))

    def _label(self, key: str) -> str:
        if tag_id := tag_id_of(key):
            return f"Tag {self._name(Tag, tag_id)}"
        field = self._fields.get(key)
        return str(capfirst(field.verbose_name if field else key.replace("_", " ")))

    def _text(self, key: str, value: Any) -> str:
        if value is None or isinstance(value, bool):
            return VERDICTS[value]
        match key:
            case "credits":
                return "; ".join(f"{self._name(Musician, pk)} ({role})" for pk, role in value)
            case "other_genres":
                return "; ".join(self._name(Genre, pk) for (pk,) in value)
            case "opposites":
                return ", ".join(self._name(Tag, pk) for (pk,) in value)
            case "translations":
                return ", ".join(f"{name} ({language})" for language, name in value)
            case "offered" | "chosen":
                return ", ".join(self._name(Tag, pk) for pk in value)
            case "approved":
                return "; ".join(self._name(Track, entry[0]) for entry in value)
        field = self._fields[key]
        if field.related_model:
            return self._name(field.related_model, value)
        return str(self._choices(key).get(value, value) if field.choices else value)


def _name(model: type[Model], pk: int) -> str:
    return str(model._default_manager.filter(pk=pk).first() or pk)
