import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.api import filters
from apps.api.bodies import TrackBody, TrackUpload
from apps.api.options import TrackOptions
from apps.api.pagination import paginate
from apps.api.parsers import UploadParser
from apps.api.shapes import tracks as shapes
from apps.api.tag_words import Wording
from apps.api.views.mixins import author_of, created, refusing_twins, unchanged, values_of
from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.metadata import AudioFile, content_hash, probe
from apps.catalog.models import Track
from apps.core.names import tidy
from apps.imports.item_edits import add_track, change_track
from apps.search.results import tracks_in_order


class TrackList(APIView):
    parser_classes = [UploadParser]

    @extend_schema(
        operation_id="tracks_list", parameters=[TrackOptions], responses=shapes.TrackPage
    )
    def get(self, request: Request) -> Response:
        """Every track, by title. Only a cleared one has an `audio_url`."""
        options = TrackOptions.of(request)
        tags = Wording(request).read(options["tags"]) if "tags" in options else []
        ids, links = paginate(request, filters.track_ids(options, tags))
        return Response(shapes.TrackPage(*links, shapes.Track.many(tracks_in_order(ids), request)))

    @extend_schema(request=TrackUpload, responses={201: shapes.Track})
    def post(self, request: Request) -> Response:
        """Add a recording. A sound that is here, with any tags, gets 409 and its `Location`."""
        values = values_of(TrackUpload, request)
        with refusing_twins(request), _probed(values.pop("audio")) as file:
            track = add_track(file, values, author_of(request))
        return created(request, track, _shown(track.pk, request))


class TrackDetail(APIView):
    @extend_schema(responses=shapes.Track)
    def get(self, request: Request, id: int) -> Response:
        return Response(_shown(id, request))

    @extend_schema(request=TrackBody, responses=shapes.Track)
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that are sent. A track's audio never changes."""
        track, values = get_object_or_404(Track, pk=id), values_of(TrackBody, request)
        with unchanged(request, lambda: self.get(request, id)):
            change_track(track, values, author_of(request))
        return Response(_shown(id, request))


def _shown(track_id: int, request: Request) -> shapes.Track:
    track = get_object_or_404(Track.objects.with_credits(), pk=track_id)
    return shapes.Track.many([track], request)[0]


@contextmanager
def _probed(upload: "UploadedFile[Any]") -> Iterator[AudioFile]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        try:
            yield replace(probe(path, content_hash(path)), name=tidy(upload.name or ""))
        except UnreadableAudioError as error:
            raise ValidationError({"audio": [f"The file cannot be used: {error}."]}) from None
