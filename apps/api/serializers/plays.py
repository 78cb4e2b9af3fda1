from typing import Any

from rest_framework import serializers

from apps.api.fields import IdField
from apps.api.serializers.base import Body
from apps.plays.counting import MAX_AGE

MAX_PLAYS_AT_ONCE = 500


class PlayBody(Body):
    id = serializers.UUIDField(help_text="A random one for each play. It is counted once.")
    track_id = IdField()
    place_id = IdField(default=None, allow_null=True, help_text="The place that it played for.")
    played_at = serializers.DateTimeField(
        source="at", help_text=f"When it began, at most {MAX_AGE.days} days ago."
    )


class PlaysBody(Body):
    plays = serializers.ListField(child=PlayBody(), max_length=MAX_PLAYS_AT_ONCE)

    def to_internal_value(self, data: Any) -> Any:
        """A list field would read every item before it minded their number."""
        plays = data.get("plays") if isinstance(data, dict) else None
        if isinstance(plays, list) and len(plays) > MAX_PLAYS_AT_ONCE:
            raise serializers.ValidationError({"plays": [f"Send at most {MAX_PLAYS_AT_ONCE}."]})
        return super().to_internal_value(data)


class IgnoredPlaySerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    reason = serializers.CharField()


class CountedPlaysSerializer(serializers.Serializer[Any]):
    counted = serializers.IntegerField()
    repeated = serializers.IntegerField(help_text="How many had been counted before.")
    ignored = IgnoredPlaySerializer(many=True, help_text="Sending these again will not help.")
