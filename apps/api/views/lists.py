"""What an app needs to offer its user a choice."""

from collections import Counter

from django.db.models import Count, Prefetch, prefetch_related_objects
from drf_spectacular.utils import extend_schema
from rest_framework.generics import RetrieveAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.filters import MusicianFilterSet
from apps.api.serializers.tracks import GenresSerializer, MusicianSerializer, TagListSerializer
from apps.api.tag_words import Wording
from apps.api.views.base import ApiView
from apps.api.views.sync import SyncedList
from apps.catalog.models import Genre, Musician, OtherGenre, Track
from apps.core.names import fold
from apps.tagging.models import Tag

LISTED = [
    *("nearby", "places", "match", "tracks", "musicians", "tags", "genres"),
    *("walks", "bundles", "feedback", "plays", "schema", "docs"),
]


@extend_schema(exclude=True)
class Root(ApiView):
    def get(self, request: Request) -> Response:
        return Response({name: f"{self.origin}{request.path}{name}/" for name in LISTED})


class MusicianList(SyncedList):
    queryset = Musician.objects.all()
    serializer_class = MusicianSerializer
    filterset_class = MusicianFilterSet

    def get(self, request: Request) -> Response:
        """People and groups, by name. `tracks/?musician=` gives one's tracks."""
        return self.list(request)


class MusicianDetail(RetrieveAPIView[Musician]):
    queryset = Musician.objects.all()
    serializer_class = MusicianSerializer
    lookup_field = "id"


class TagList(ApiView):
    serializer_class = TagListSerializer

    @extend_schema(operation_id="tags_list")
    def get(self, request: Request) -> Response:
        """The words that describe places and tracks, in the Accept-Language."""
        wording = Wording(request)
        tags = sorted(wording.tags, key=lambda tag: fold(wording.name_of(tag)))
        prefetch_related_objects(tags, Prefetch("opposites", Tag.objects.active()))
        return Response(self.get_serializer({"results": tags}, context={"wording": wording}).data)


class GenreList(ApiView):
    serializer_class = GenresSerializer

    @extend_schema(operation_id="genres_list")
    def get(self, request: Request) -> Response:
        """What the option `genres` may name."""
        counts = Counter[int]()
        for rows in (Track.objects.all(), OtherGenre.objects.additional()):
            counts.update(dict(rows.order_by().values_list("genre").annotate(Count("pk"))))
        genres = Genre.objects.values("id", "name")
        return self.respond(
            {"results": [{**one, "track_count": counts.get(one["id"], 0)} for one in genres]}
        )
