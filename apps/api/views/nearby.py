"""The endpoint that apps call most. Each process keeps what it answered for a place."""

import math
from collections.abc import Hashable, Sequence
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from django.utils import timezone, translation
from drf_spectacular.utils import extend_schema
from msgspec import Raw
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.renderers import encode
from apps.api.serializers.music import NearbySerializer, NearPlaceSerializer
from apps.api.serializers.queries import NearbyQuery
from apps.api.views.base import ApiView
from apps.core.versioned_cache import one_reading, versioned
from apps.recommendations.models import Method
from apps.recommendations.nearby import Atlas, NearPlace, Spot, nearby, with_music
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import lasting_lists

MOST_KEPT = 20_000  # Places, of about 3 KB each.
MOST_READ_AHEAD = 100


class Nearby(ApiView):
    serializer_class = NearbySerializer

    @one_reading()
    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        return super().dispatch(request, *args, **kwargs)

    @extend_schema(parameters=[NearbyQuery])
    def get(self, request: Request) -> Response:
        """The nearest places, with their music. The position is neither stored nor logged."""
        asked = NearbyQuery.of(request)
        position = asked.pop("lat"), asked.pop("lon")
        method, options = asked["method"], asked["options"]
        if method == Method.CURATED and not (options.need_own_ranking or options.exclude):
            cache = AnswerCache(self.get_serializer_context(), asked["limit"], options)
            spots = cache.atlas.nearest(*position, asked["radius_m"], asked["places"])
            if results := cache.results_for(spots):
                return Response({"method": method.value, "results": results, "missing": None})
        return self.respond({"method": method, **vars(nearby(*position, **asked))})


class Entry(NamedTuple):
    opener_id: int | None
    members: dict[str, Any]


@versioned("places", "tracks", "lists", "ranked tracks")
def _kept(day: date) -> tuple[Atlas, dict[Hashable, Any]]:
    """Licences end with a day, and every other change renews one of these subjects."""
    return Atlas(), {}


class AnswerCache:
    """Serialized places, for one way of asking. It makes `nearby/` over twice as fast."""

    def __init__(self, context: dict[str, Any], limit: int, options: RankingOptions) -> None:
        self.context, self.limit, self.options = context, limit, options
        self.atlas, self.entries = _kept(timezone.localdate())
        language, origin = translation.get_language(), context["origin"]
        self.variant = language, origin, limit, options.playable, options.instrumental

    def results_for(self, spots: Sequence[Spot]) -> list[dict[str, Any]] | None:
        """Return None unless the answer of every place can be kept."""
        if any((self.variant, spot.pk) not in self.entries for spot in spots):
            self._read(spots)
        found = [entry for spot in spots if (entry := self.entries.get((self.variant, spot.pk)))]
        if len(found) < len(spots):
            return None
        openers = [entry.opener_id for entry in found if entry.opener_id]
        if len(set(openers)) < len(openers):
            found = self._with_distinct_openers(spots)
        return [
            entry.members | {"distance_m": round(spot.distance_m, 1)}
            for entry, spot in zip(found, spots, strict=True)
        ]

    def _read(self, spots: Sequence[Spot]) -> None:
        """Read their neighbours too, in the same queries: few just after a change, later more."""
        if len(self.entries) >= MOST_KEPT:
            return
        count = len(spots) + min(len(self.entries), MOST_READ_AHEAD)
        around = self.atlas.nearest(spots[0].latitude, spots[0].longitude, math.inf, count)
        new = {s.pk: s for s in [*around, *spots] if (self.variant, s.pk) not in self.entries}
        answers = lasting_lists(list(new), self.limit, self.options)
        for pk, spot in new.items():
            place = NearPlace(**vars(spot), answer=answers[pk]) if pk in answers else None
            self.entries[self.variant, pk] = place and self._entry(place)

    def _with_distinct_openers(self, spots: Sequence[Spot]) -> list[Entry]:
        """These lists depend on each other, so they are kept together. Some may be computed."""
        key = self.variant, *(spot.pk for spot in spots), "together"
        if not (together := self.entries.get(key)):
            places = with_music(spots, Method.CURATED, self.limit, self.options)
            together = list(map(self._entry, places))
            if len(self.entries) < MOST_KEPT:
                self.entries[key] = together
        return together

    def _entry(self, place: NearPlace) -> Entry:
        members = self._serializer.to_representation(place)
        members["recommendations"] = Raw(encode(members["recommendations"]))  # A third the size.
        members["distance_m"] = None  # It would tell of a listener's position.
        return Entry(next((one.track.pk for one in place.answer.results), None), members)

    @cached_property
    def _serializer(self) -> NearPlaceSerializer:
        return NearPlaceSerializer(context=self.context)
