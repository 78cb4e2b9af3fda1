"""What an app needs to offer its user a choice."""

from typing import Any

from django.db.models import Count
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api import filters
from apps.api.options import MusicianOptions
from apps.api.pagination import paginate
from apps.api.shapes import tracks as shapes
from apps.api.shapes.common import origin_of
from apps.api.tag_words import Wording
from apps.catalog.models import Genre, Musician, Track
from apps.core.names import fold
from apps.tagging.models import Tag

LISTED = [
    *("nearby", "places", "match", "tracks", "musicians", "tags", "genres"),
    *("walks", "bundles", "feedback", "schema", "docs"),
]


@extend_schema(exclude=True)
class Root(APIView):
    def get(self, request: Request) -> Response:
        return Response({name: f"{origin_of(request)}{request.path}{name}/" for name in LISTED})


class MusicianList(APIView):
    @extend_schema(
        operation_id="musicians_list", parameters=[MusicianOptions], responses=shapes.MusicianPage
    )
    def get(self, request: Request) -> Response:
        """People and groups, by name. `tracks/?musician=` gives one's tracks."""
        ids, links = paginate(request, filters.musician_ids(MusicianOptions.of(request)))
        musicians = map(shapes.Musician.of, Musician.objects.filter(pk__in=ids))
        return Response(shapes.MusicianPage(*links, list(musicians)))


class MusicianDetail(APIView):
    @extend_schema(responses=shapes.Musician)
    def get(self, request: Request, id: int) -> Response:
        return Response(shapes.Musician.of(get_object_or_404(Musician, pk=id)))


class TagList(APIView):
    @extend_schema(operation_id="tags_list", responses=shapes.TagList)
    def get(self, request: Request) -> Response:
        """The words that describe places and tracks, in the Accept-Language."""
        wording = Wording(request)
        names = {tag.pk: wording.name_of(tag) for tag in wording.tags}
        pairs = Tag.objects.filter(opposites__in=names).values_list("pk", "opposites")
        results = []
        for tag in sorted(wording.tags, key=lambda tag: fold(names[tag.pk])):
            group: Any = tag.group
            opposites = sorted(names[other] for one, other in pairs if one == tag.pk)
            results.append(shapes.Tag(tag.pk, names[tag.pk], tag.name, group, opposites))
        return Response(shapes.TagList(results))


class GenreList(APIView):
    @extend_schema(operation_id="genres_list", responses=shapes.Genres)
    def get(self, request: Request) -> Response:
        """What the option `genres` may name."""
        counts = dict(Track.objects.order_by().values_list("genre").annotate(Count("pk")))
        genres = Genre.objects.values_list("pk", "name")
        return Response(
            shapes.Genres([shapes.Genre(*row, counts.get(row[0], 0)) for row in genres])
        )
