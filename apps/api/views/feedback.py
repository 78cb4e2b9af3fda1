from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import Throttled, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.authentication import key_of
from apps.api.models import Scope
from apps.api.serializers.music import FeedbackBody, OpinionSerializer
from apps.api.views.base import ApiView
from apps.catalog.models import Track
from apps.catalog.queries import place_by_id, published_places
from apps.core.throttles import count_call, hash_address
from apps.recommendations.feedback import record, refusal

# The most answers a minute.
OF_A_LISTENER, OF_A_KEY = 30, 600


class Feedback(ApiView):
    serializer_class = OpinionSerializer
    required_scope = Scope.FEEDBACK

    @extend_schema(request=FeedbackBody, responses={201: OpinionSerializer})
    def post(self, request: Request) -> Response:
        """Say whether a track suits a place. It replaces this listener's earlier answer."""
        said, caller = FeedbackBody.of(request), f"key:{key_of(request).prefix}"
        # The listener comes first, so that one who is refused uses up none of the app's share.
        listener = f"{caller}:{hash_address(said['listener'])}"
        for bucket, limit in [(listener, OF_A_LISTENER), (caller, OF_A_KEY)]:
            if wait_s := count_call(f"feedback:{bucket}", limit, 60):
                raise Throttled(wait_s)
        if not (place := place_by_id(published_places(), said["place_id"])):
            raise ValidationError({"place_id": ["There is no such place."]})
        if not (track := Track.objects.filter(pk=said["track_id"]).first()):
            raise ValidationError({"track_id": ["There is no such track."]})
        if reason := refusal(place, track):
            raise ValidationError({"place_id": [reason]})
        record(place, track, suits=said["suits"], caller=caller, listener=said["listener"])
        return self.respond(said | {"place_id": place.pk}, status=201)
