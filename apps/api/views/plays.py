from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.authentication import key_of
from apps.api.models import Scope
from apps.api.serializers.plays import CountedPlaysSerializer, PlaysBody
from apps.api.views.base import ApiView
from apps.core.throttles import count_call
from apps.plays.counting import Event, record

MAX_PLAYS_A_MINUTE = 10_000  # Of a key.


class Plays(ApiView):
    serializer_class = CountedPlaysSerializer
    required_scope = Scope.FEEDBACK

    @extend_schema(request=PlaysBody, responses={200: CountedPlaysSerializer})
    def post(self, request: Request) -> Response:
        """Report what the app has played. A batch is safe to send again."""
        events = [Event(**play) for play in PlaysBody.of(request)["plays"]]
        bucket = f"plays:{key_of(request).prefix}"
        if wait_s := count_call(bucket, MAX_PLAYS_A_MINUTE, 60, len(events)):
            raise Throttled(wait_s)
        outcome = record(events)
        ignored = [{"id": pk, "reason": reason} for pk, reason in outcome.ignored.items()]
        return self.respond(vars(outcome) | {"ignored": ignored})
