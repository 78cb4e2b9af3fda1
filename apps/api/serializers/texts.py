"""Places' and walks' texts in each language, and their spoken introductions."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from apps.api.fields import LineField, PathField
from apps.api.languages import in_callers_language
from apps.api.serializers.base import MAX_PROSE, Body
from apps.core.texts import TEXTS, Translatable, all_keys, keys_of
from apps.guides.introductions import introduction_for
from apps.guides.models import Introduction


def local_text(text: str, owner: str = "") -> serializers.CharField:
    help_text = "In the Accept-Language, or else its own."
    return serializers.CharField(source=f"{owner}local_{text}", help_text=help_text)


class TranslationsField(serializers.DictField):
    child = serializers.CharField(max_length=MAX_PROSE, allow_blank=True)

    def __init__(self, **kwargs: Any) -> None:
        help_text = (
            'By keys such as `name_de`. A write changes those that it names; "" removes one.'
        )
        super().__init__(help_text=help_text, **kwargs)

    def to_internal_value(self, data: Any) -> dict[str, str]:
        if isinstance(data, Mapping) and data.keys() - all_keys():
            raise serializers.ValidationError(f"Use these keys: {', '.join(all_keys())}.")
        texts = super().to_internal_value(data)
        line = LineField(max_length=300, allow_blank=True)
        names = texts.keys() & keys_of("name").values()
        return texts | {key: line.run_validation(texts[key]) for key in names}


class TranslatedBody(Body):
    """Gives each of its `translations` as a value of its own, as the model has a field for each."""

    def to_internal_value(self, data: Any) -> Any:
        values = super().to_internal_value(data)
        translations = values.pop("translations", {})
        return values | translations


def without_echoed_texts(sent: dict[str, Any], item: Translatable, request: Request) -> Any:
    """A program that sends back the German name that it read does not mean to rename it."""
    with in_callers_language(request):
        read = {text: getattr(item, f"local_{text}") for text in TEXTS}
    return sent | {text: getattr(item, text) for text in TEXTS if sent.get(text) == read[text]}


class IntroductionSerializer(serializers.Serializer[Introduction]):
    language = serializers.CharField()
    text = serializers.CharField()
    duration_s = serializers.FloatField()
    audio_url = PathField(source="audio_path", help_text="An MP3. It needs no key.")

    def get_attribute(self, instance: Any) -> Introduction | None:
        return introduction_for(instance)


def introduction_field() -> IntroductionSerializer:
    help_text = "A curator's voice in the Accept-Language, to play before the music."
    return IntroductionSerializer(allow_null=True, help_text=help_text)
