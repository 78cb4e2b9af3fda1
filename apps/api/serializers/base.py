"""What the serializers of every subject share."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

from rest_framework import serializers
from rest_framework.request import Request

from apps.api.fields import LineField, StringsField
from apps.api.languages import in_english
from apps.api.tag_words import Wording

MAX_TAGS = 200
MAX_PROSE = 20_000


class Query(serializers.Serializer[Any]):
    @classmethod
    def of(cls, request: Request) -> dict[str, Any]:
        with in_english():
            return cls.shared().run_validation(request.query_params)

    @classmethod
    @cache
    def shared(cls) -> Self:
        """Validating keeps no state, and making the fields takes seven times as long."""
        return cls()


class Body(serializers.Serializer[Any]):
    @classmethod
    def of(cls, request: Request) -> dict[str, Any]:
        is_partial = request.method == "PATCH"
        sent = cls(data=request.data, partial=is_partial, context={"request": request})
        sent.is_valid(raise_exception=True)
        return sent.validated_data

    def to_internal_value(self, data: Any) -> Any:
        """A misspelt field would be lost without a word, so it is refused."""
        if isinstance(data, Mapping) and (unknown := sorted(data.keys() - self.fields.keys())):
            message = f"There is no such field. Send any of: {', '.join(self.fields)}."
            raise serializers.ValidationError({unknown[0][:50]: [message]})
        return super().to_internal_value(data)


class TaggedBody(Body):
    tags = serializers.ListField(
        child=LineField(max_length=50),
        max_length=MAX_TAGS,
        required=False,
        help_text="The whole profile: yes to these, and no to every other tag.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "tags" in attrs:
            attrs["tags"] = {tag.pk for tag in Wording(self.context["request"]).read(attrs["tags"])}
        return attrs


def optional_line(max_length: int, **kwargs: Any) -> LineField:
    return LineField(max_length=max_length, required=False, allow_blank=True, **kwargs)


def tags_field() -> StringsField:
    """`Wording.prefetch` gives places and tracks their `tag_names`."""
    help_text = "By the best evidence, in the Accept-Language."
    return StringsField(source="tag_names", help_text=help_text)


def missing_field(what: str = "results", **kwargs: Any) -> serializers.CharField:
    return serializers.CharField(allow_null=True, help_text=f"Why there are no {what}.", **kwargs)
