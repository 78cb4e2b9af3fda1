from django.db.models import Q, QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import APIException, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.filters import BundleFilterSet
from apps.api.models import Scope
from apps.api.renderers import JsonRenderer
from apps.api.serializers.guides import BundleBody, DownloadQuery, OfflineBundleSerializer
from apps.api.views.base import ApiView
from apps.api.views.sync import SyncedList
from apps.api.views.walks import published_walks
from apps.core.transactions import locked
from apps.guides.bundles import delivery
from apps.guides.bundles.availability import Status
from apps.guides.bundles.subjects import bundle_for, note_asking
from apps.guides.models import Bundle

ZIP = "application/zip"


class ZipRenderer(JsonRenderer):
    """Only lets a caller say that it accepts a zip, which `delivery` sends."""

    media_type = ZIP
    format = "zip"


class NotReady(APIException):
    status_code = 409
    default_code = "not_ready"


class Withdrawn(APIException):
    status_code = 410
    default_code = "withdrawn"


def public_bundles() -> QuerySet[Bundle]:
    bundles = Bundle.objects.filter(Q(walk=None) | Q(walk__is_published=True))
    return bundles.select_related("walk").defer("walk__route", "walk__description")


class BundleView(ApiView):
    queryset = public_bundles()
    serializer_class = OfflineBundleSerializer

    def get_object(self) -> Bundle:
        note_asking(bundle := super().get_object())
        return bundle


class BundleList(SyncedList, BundleView):
    filterset_class = BundleFilterSet
    required_scope = Scope.READ

    def get(self, request: Request) -> Response:
        """Cities and walks as zips, for use with no connection."""
        return self.list(request)

    @extend_schema(request=BundleBody, responses=dict.fromkeys([200, 202], OfflineBundleSerializer))
    def post(self, request: Request) -> Response:
        """Ask for a walk's or a city's bundle. The answer is 202 while a job is building it."""
        sent, walk = BundleBody.of(request), None
        with locked(Bundle.LOCK):
            if "walk_id" in sent:
                walk = published_walks().filter(pk=sent["walk_id"]).first()
                if walk is None:
                    raise ValidationError({"walk_id": ["There is no such walk."]})
            city, country = sent.get("city", ""), sent.get("country", "").upper()
            bundle = bundle_for(walk, city, country, by_app=True)
            if bundle.pk is None:
                bundle.save()
            note_asking(bundle)
        shown = self.get_serializer(bundle).data
        is_coming = shown["status"] in {Status.BUILDING, Status.WITHDRAWN}
        return Response(shown, 202 if is_coming else 200, headers={"Location": shown["url"]})


class BundleDetail(BundleView):
    def get(self, request: Request, id: int) -> Response:
        """Its status is judged at each request, by the rights and bans of that moment."""
        return self.respond(self.get_object())


class BundleDownload(BundleView):
    renderer_classes = [ZipRenderer]

    @extend_schema(
        parameters=[DownloadQuery],
        responses={(200, ZIP): OpenApiTypes.BINARY, (206, ZIP): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        """The zip. 409 says that there is none yet, and 410 that it was withdrawn or replaced."""
        bundle = self.get_object()
        version = DownloadQuery.of(request).get("version", bundle.version)
        if version != bundle.version:
            raise Withdrawn("This is not the bundle's current version. Ask for the bundle again.")
        try:
            return delivery.send(bundle)
        except delivery.NotReadyError as error:
            is_gone = bundle.version and error.status != Status.BUILDING
            raise (Withdrawn if is_gone else NotReady)(str(error)) from None
