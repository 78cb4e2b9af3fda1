"""What a list is asked with `updated_since`, and what it answers besides its results."""

import re
from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers

from apps.api.fields import MAX_ID
from apps.api.pagination import PageQuery
from apps.api.updates import Removal, RemovalReason

MAX_PAGE = 10**6


def in_iso(moment: datetime) -> str:
    """Without a plus sign, which an address would take for a space."""
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


class MomentField(serializers.DateTimeField):
    default_error_messages = {"invalid": "Give a time in ISO 8601, such as 2027-01-04T12:00:00Z."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(default_timezone=UTC, **kwargs)

    def to_internal_value(self, value: Any) -> datetime:
        return super().to_internal_value(re.sub(r"(T[\d:.,]+) (?=\d)", r"\1+", value))


class SyncOptions(PageQuery):
    updated_since = MomentField(
        required=False,
        help_text="Give only what has changed since then, by id, and what was `removed`. "
        "Send the last answer's `synced_at`.",
    )


class SyncQuery(SyncOptions):
    updated_since = MomentField()
    page = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, default=1)
    # The link to the next page has these.
    after = serializers.IntegerField(min_value=0, max_value=MAX_ID, default=0)
    synced_at = MomentField(required=False)


class RemovalSerializer(serializers.Serializer[list[Removal]]):
    id = serializers.IntegerField()
    reason = serializers.ChoiceField([reason.value for reason in RemovalReason])
    merged_into = serializers.IntegerField(allow_null=True)


class SyncMembers(serializers.Serializer[Any]):
    """What a page has besides, if it was asked for with `updated_since`."""

    removed = RemovalSerializer(
        many=True, required=False, help_text="With `updated_since`: the items to drop."
    )
    is_whole = serializers.BooleanField(
        required=False,
        help_text="With `updated_since`: the pages hold the whole list, so drop all else.",
    )
    synced_at = serializers.DateTimeField(
        required=False, help_text="With `updated_since`: the one to send next time."
    )
