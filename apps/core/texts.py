"""Texts that an item has in each of the visitors' languages, such as a place's name.

They are stored in one JSON column, so reading them needs no query and another language needs no
migration. Each is also a field without a column, such as `name_de`, which forms, sheets, queries
and the history treat as any other.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, TypeVar, cast

from django.conf.locale import LANG_INFO
from django.db import models
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import JSONObject
from django.utils import translation

from apps.core import languages

M = TypeVar("M", bound="Translatable")

TEXTS = ("name", "description")


def key_of(text: str, language: str) -> str:
    """Return "name_de", which names the field, its key in `translations` and a sheet's column."""
    return f"{text}_{language.replace('-', '_')}"


@cache
def keys_of(text: str) -> dict[str, str]:
    """Return the text's key for each language."""
    return {language: key_of(text, language) for language in languages.known()}


def all_keys() -> list[str]:
    return [key_of(text, language) for language in languages.known() for text in TEXTS]


def stored_fields(names: Iterable[str]) -> set[str]:
    """Return the fields to save after a change to these."""
    keys = all_keys()
    return {"translations" if name in keys else name for name in names}


def active_key(text: str) -> str:
    """Under `translation.override(None)` it is empty, and so an item gives its own texts."""
    return keys_of(text)[languages.active()] if translation.get_language() else ""


def by_language(translations: Mapping[str, str]) -> tuple[tuple[str, ...], ...]:
    """Return the `TEXTS` in each language that has any."""
    used = sorted({key.partition("_")[2] for key in translations})
    return tuple(tuple(translations.get(key_of(text, one), "") for text in TEXTS) for one in used)


def translated_names() -> models.Case:
    """Select the part of `translations` that is names, or null. Descriptions may be long."""
    names = JSONObject(**{key: key for key in keys_of("name").values()})
    return models.Case(models.When(~models.Q(translations={}), then=names))


def english_name_of(language: str) -> str:
    about = LANG_INFO.get(language) or LANG_INFO.get(languages.tag(language))
    return str(about.get("name", language)) if about else language


class _Translation:
    """Makes a field one key of `translations`. An empty text has no key."""

    name: str
    model: Any

    def get_attname_column(self) -> tuple[str, Any]:
        return self.name, None

    def get_col(self, alias: str, output_field: Any = None) -> Any:
        column = self.model._meta.get_field("translations").get_col(alias)
        return KeyTextTransform(self.name, column)

    def contribute_to_class(self, cls: type[models.Model], name: str, **kwargs: Any) -> None:
        cast(Any, super()).contribute_to_class(cls, name, private_only=True)
        setattr(cls, name, property(self._read, self._write))

    def _read(self, item: "Translatable") -> str:
        return item.translations.get(self.name, "")

    def _write(self, item: "Translatable", text: str | None) -> None:
        # A new dictionary, since copies of the item share the old one.
        texts = item.translations | {self.name: text}
        item.translations = {key: texts[key] for key in sorted(texts) if texts[key]}


class TranslatedLine(_Translation, models.CharField):  # type: ignore[misc]
    pass


class TranslatedProse(_Translation, models.TextField):  # type: ignore[misc]
    pass


class Translatable(models.Model):
    """A model with a `name` and a `description`. Decorate it with `add_translation_fields`."""

    translations = models.JSONField(
        default=dict, editable=False, help_text="Its texts in other languages, such as name_de."
    )

    class Meta:
        abstract = True

    @property
    def local_name(self) -> str:
        return self._local("name")

    @property
    def local_description(self) -> str:
        return self._local("description")

    def _local(self, text: str) -> str:
        """Return the text in the active language, or else the item's own."""
        return self.translations.get(active_key(text)) or getattr(self, text)


def add_translation_fields(model: type[M]) -> type[M]:
    for language in languages.known():
        for text in TEXTS:
            max_length = getattr(model._meta.get_field(text), "max_length", None)
            label = f"{text} in {english_name_of(language)}"
            kind = TranslatedLine if max_length else TranslatedProse
            help_text = f"If it is empty, visitors who read this language see the {text} above."
            field = kind(label, max_length=max_length, blank=True, help_text=help_text)
            field.contribute_to_class(model, key_of(text, language))
    return model
