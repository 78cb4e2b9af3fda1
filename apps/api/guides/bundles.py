from datetime import date, datetime
from typing import Annotated, Any, Literal, cast

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from msgspec import Meta, Struct
from rest_framework.exceptions import APIException, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api.guides import requests
from apps.api.guides.walks import published_walks
from apps.api.models import Scope
from apps.api.pagination import paginate
from apps.api.renderers import JsonRenderer
from apps.api.shapes.common import Page, Url, origin_of
from apps.api.views.mixins import values_of
from apps.catalog.queries import matching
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


class BundleFile(Struct):
    url: Annotated[Url, Meta(description="It needs your key, and takes `Range`.")]
    version: int
    size_bytes: int
    sha256: str
    built_at: datetime
    expires_on: Annotated[date, Meta(description="The last day on which it may be played.")]


class OfflineBundle(Struct):
    id: int
    url: Url
    kind: Literal["walk", "city"]
    name: str
    walk_id: int | None
    country: str
    status: Literal["building", "ready", "withdrawn", "failed"]
    reason: Annotated[str | None, Meta(description="Why it is not ready.")]
    download: Annotated[BundleFile | None, Meta(description="Null unless it is ready.")]

    @classmethod
    def of(cls, bundle: Bundle, request: Request) -> "OfflineBundle":
        url = origin_of(request) + reverse("bundle-detail", args=[bundle.pk])
        status, reason = delivery.inspect(bundle)
        file = None
        if status == Status.READY and bundle.built_at and bundle.expires_on:
            file = BundleFile(
                f"{url}download/?version={bundle.version}",
                *(bundle.version, bundle.size_bytes, bundle.sha256),
                *(bundle.built_at, bundle.expires_on),
            )
        subject = bundle.kind, bundle.name, bundle.walk_id, bundle.country
        return cls(bundle.pk, url, *subject, cast(Any, status.value), reason, file)


class BundlePage(Page):
    results: list[OfflineBundle]


def public_bundles() -> QuerySet[Bundle]:
    bundles = Bundle.objects.filter(Q(walk=None) | Q(walk__is_published=True))
    return bundles.select_related("walk").defer("walk__route", "walk__description")


def asked_for(pk: int) -> Bundle:
    note_asking(bundle := get_object_or_404(public_bundles(), pk=pk))
    return bundle


class BundleList(APIView):
    required_scope = Scope.READ

    @extend_schema(
        operation_id="bundles_list", parameters=[requests.ListOptions], responses=BundlePage
    )
    def get(self, request: Request) -> Response:
        """Cities and walks as zips, for use with no connection."""
        search = requests.ListOptions.of(request).get("search", "")
        names = public_bundles().values_list("pk", Coalesce("walk__name", "city"))
        ids, links = paginate(request, matching(names, search))
        bundles = public_bundles().filter(pk__in=ids)
        return Response(BundlePage(*links, [OfflineBundle.of(one, request) for one in bundles]))

    @extend_schema(request=requests.BundleBody, responses={200: OfflineBundle, 202: OfflineBundle})
    def post(self, request: Request) -> Response:
        """Ask for a walk's or a city's bundle. The answer is 202 while a job is building it."""
        sent, walk = values_of(requests.BundleBody, request), None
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
        shape = OfflineBundle.of(bundle, request)
        is_coming = shape.status in {Status.BUILDING, Status.WITHDRAWN}
        return Response(shape, 202 if is_coming else 200, headers={"Location": shape.url})


class BundleDetail(APIView):
    @extend_schema(responses=OfflineBundle)
    def get(self, request: Request, id: int) -> Response:
        """Its status is judged at each request, by the rights and bans of that moment."""
        return Response(OfflineBundle.of(asked_for(id), request))


class BundleDownload(APIView):
    renderer_classes = [ZipRenderer]

    @extend_schema(
        parameters=[requests.DownloadOptions],
        responses={(200, ZIP): OpenApiTypes.BINARY, (206, ZIP): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        """The zip. 409 says that there is none yet, and 410 that it was withdrawn or replaced."""
        bundle = asked_for(id)
        version = requests.DownloadOptions.of(request).get("version", bundle.version)
        if version != bundle.version:
            raise Withdrawn("This is not the bundle's current version. Ask for the bundle again.")
        try:
            return delivery.send(bundle)
        except delivery.NotReadyError as error:
            is_gone = bundle.version and error.status != Status.BUILDING
            raise (Withdrawn if is_gone else NotReady)(str(error)) from None
