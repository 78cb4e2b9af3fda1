"""Tags as the caller says them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.request import Request

from apps.catalog.lookup import Lookup
from apps.core import vocabulary
from apps.core.names import fold
from apps.tagging.models import Tag
from apps.tagging.models.evidence import Kind
from apps.tagging.models.vocabulary import Translation
from apps.tagging.profiles import load_profiles
from apps.tagging.words import tag_names


class Wording:
    """The active tags, in the request's Accept-Language."""

    def __init__(self, request: Request) -> None:
        wanted = request.META.get("HTTP_ACCEPT_LANGUAGE")
        self.names = tag_names(wanted) if wanted else {}

    @cached_property
    def tags(self) -> list[Tag]:
        return list(Tag.objects.active())

    def prefetch(self, kind: Kind, items: Sequence[Any]) -> None:
        """Give each place or track its `tag_names`."""
        profiles = load_profiles(kind, [item.pk for item in items], self.tags)
        for item in items:
            item.tag_names = [self.name_of(entry.tag) for entry in profiles.of(item.pk)]

    def name_of(self, tag: Tag) -> str:
        return self.names.get(tag.pk, tag.name)

    def read(self, words: Iterable[str]) -> list[Tag]:
        """Take a word as we would have given it, else as a tag's own name, else in any language."""
        tags = {tag.pk: tag for tag in self.tags}
        given = [(self.name_of(tag), tag.pk) for tag in self.tags]
        translated = Translation.objects.filter(tag__in=tags).values_list("name", "tag")
        spellings = [*translated, *Tag.objects.active().spellings(), *given]
        ids = {fold(word): pk for word, pk in spellings if pk in tags}
        for word in (words := list(words)):
            if fold(word) not in ids and (pk := ids.get(fold(vocabulary.in_english("tag", word)))):
                ids[fold(word)] = pk
            if fold(word) not in ids:
                hint = Lookup("tag", ((pk, name) for name, pk in given)).hint(word[:50])
                message = f"There is no tag “{word[:50]}”.{hint or ' tags/ lists them.'}"
                raise ValidationError({"tags": [message]})
        return [tags[pk] for pk in dict.fromkeys(ids[fold(word)] for word in words)]
