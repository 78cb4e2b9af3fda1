from contextlib import ExitStack
from typing import Any

from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.languages import in_callers_language, in_english, language_of
from apps.api.tag_words import Wording
from apps.core import languages
from apps.core.identity import public_url
from apps.tagging.models.evidence import Kind


class ApiView(GenericAPIView[Any]):
    lookup_field = "id"

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        with ExitStack() as self._until_answered:
            return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Once it is let in, a reader runs in the caller's language. A writer only answers so."""
        super().initial(request, *args, **kwargs)
        self.headers["Content-Language"] = languages.tag(language_of(request))
        if request.method in SAFE_METHODS and hasattr(self, "get"):  # Or else DRF will refuse it.
            self._until_answered.enter_context(in_callers_language(request))

    def handle_exception(self, exc: Exception) -> Response:
        self.headers.pop("Content-Language", None)
        with in_english():
            return super().handle_exception(exc)

    def filter_queryset(self, queryset: Any) -> Any:
        with in_english():
            return super().filter_queryset(queryset)

    def paginate_queryset(self, queryset: Any) -> Any:
        with in_english():
            return super().paginate_queryset(queryset)

    @property
    def origin(self) -> str:
        """Such as "https://music.example.org", to put before a path."""
        return public_url(self.request)

    def get_serializer_context(self) -> dict[str, Any]:
        is_for_schema = getattr(self, "swagger_fake_view", False)
        return {**super().get_serializer_context(), "origin": "" if is_for_schema else self.origin}

    def respond(self, instance: Any, **options: Any) -> Response:
        with in_callers_language(self.request):
            return Response(self.get_serializer(instance).data, **options)


class ItemView(ApiView):
    kind: Kind

    def get_serializer(self, instance: Any = None, **options: Any) -> Any:
        """Read the tags of a whole page of places or tracks at once."""
        if instance:
            items = instance if options.get("many") else [instance]
            Wording(self.request).prefetch(self.kind, items)
        return super().get_serializer(instance, **options)
