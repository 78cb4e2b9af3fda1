from typing import Any

from rest_framework.generics import GenericAPIView
from rest_framework.response import Response

from apps.api.tag_words import Wording
from apps.core.identity import public_url
from apps.tagging.models.evidence import Kind


class ApiView(GenericAPIView[Any]):
    lookup_field = "id"

    @property
    def origin(self) -> str:
        """Such as "https://music.example.org", to put before a path."""
        return public_url(self.request)

    def get_serializer_context(self) -> dict[str, Any]:
        is_for_schema = getattr(self, "swagger_fake_view", False)
        return {**super().get_serializer_context(), "origin": "" if is_for_schema else self.origin}

    def respond(self, instance: Any, **options: Any) -> Response:
        return Response(self.get_serializer(instance).data, **options)


class ItemView(ApiView):
    kind: Kind

    def get_serializer(self, instance: Any = None, **options: Any) -> Any:
        """Read the tags of a whole page of places or tracks at once."""
        if instance:
            items = instance if options.get("many") else [instance]
            Wording(self.request).prefetch(self.kind, items)
        return super().get_serializer(instance, **options)
