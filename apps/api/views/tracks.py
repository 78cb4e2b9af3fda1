from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api.filters import TrackFilterSet
from apps.api.parsers import UploadParser
from apps.api.serializers.tracks import TrackBody, TrackSerializer, TrackUpload
from apps.api.views.base import ItemView
from apps.api.views.sync import SyncedList
from apps.api.views.writes import address_of, author_of, refusing_twins, unchanged
from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.metadata import AudioFile, content_hash, probe
from apps.catalog.models import Track
from apps.core.names import tidy
from apps.core.storage.scratch import scratch_folder
from apps.imports.item_edits import add_track, change_track


class TrackView(ItemView):
    queryset = Track.objects.with_credits()
    serializer_class = TrackSerializer
    kind = "track"


class TrackList(SyncedList, TrackView):
    filterset_class = TrackFilterSet
    parser_classes = [UploadParser]

    def get(self, request: Request) -> Response:
        """Every track, by title. Only a cleared one has an `audio_url`."""
        return self.list(request)

    @extend_schema(request=TrackUpload, responses={201: TrackSerializer})
    def post(self, request: Request) -> Response:
        """Add a recording. A sound that is here, with any tags, gets 409 and its `Location`."""
        values = TrackUpload.of(request)
        with refusing_twins(request), _probed(values.pop("audio")) as file:
            added = add_track(file, values, author_of(request))
        track = self.get_queryset().get(pk=added.pk)
        return self.respond(track, status=201, headers={"Location": address_of(track, request)})


class TrackDetail(RetrieveModelMixin, TrackView):
    def get(self, request: Request, id: int) -> Response:
        return self.retrieve(request)

    @extend_schema(request=TrackBody)
    def patch(self, request: Request, id: int) -> Response:
        """Change the fields that are sent. A track's audio never changes."""
        track, values = self.get_object(), TrackBody.of(request)
        with unchanged(request, lambda: self.retrieve(request)):
            change_track(track, values, author_of(request))
        return self.respond(self.get_object())


@contextmanager
def _probed(upload: "UploadedFile[Any]") -> Iterator[AudioFile]:
    with scratch_folder() as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        try:
            yield probe(path, content_hash(path), tidy(upload.name or ""))
        except UnreadableAudioError as error:
            raise ValidationError({"audio": [f"The file cannot be used: {error}."]}) from None
