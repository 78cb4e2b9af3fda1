from pathlib import PurePath

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from apps.catalog.models import Picture, Place, Track
from apps.catalog.permissions import may_preview
from apps.catalog.pictures import public_copy
from apps.core.names import tidy
from apps.core.sendfile import sendfile

AUDIO_TYPES = {
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mp3": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".wav": "audio/wav",
}
PICTURE_TYPES = {
    ".avif": "image/avif",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
}


@require_safe
def audio(request: HttpRequest, track_id: int) -> HttpResponse:
    file = _audible(request, track_id).playable_audio
    return sendfile(file, AUDIO_TYPES[PurePath(str(file)).suffix])


@require_safe
def cover(request: HttpRequest, track_id: int) -> HttpResponse:
    if not (file := _audible(request, track_id).cover):
        raise Http404
    return sendfile(file, "image/jpeg")


def _audible(request: HttpRequest, track_id: int) -> Track:
    tracks = Track.objects.all() if may_preview(request, Track) else Track.objects.cleared()
    return get_object_or_404(tracks, pk=track_id)


@require_safe
def download(request: HttpRequest, track_id: int) -> HttpResponse:
    track = get_object_or_404(Track.objects.cleared().with_credits(), pk=track_id)
    suffix = PurePath(str(track.playable_audio)).suffix
    name = tidy(" - ".join([*track.musician_names[:1], track.title]))
    response = sendfile(track.playable_audio, AUDIO_TYPES[suffix])
    response["Content-Disposition"] = str(content_disposition_header(True, name[:120] + suffix))
    return response


@require_safe
def picture(request: HttpRequest, picture_id: int) -> HttpResponse:
    pictures = Picture.objects.all()
    if not may_preview(request, Place):
        pictures = pictures.filter(place__is_published=True)
    found = get_object_or_404(pictures, pk=picture_id)
    if not (name := public_copy(found)):
        raise Http404
    content_type = PICTURE_TYPES.get(PurePath(name).suffix, "application/octet-stream")
    return sendfile(found.scaled_image, content_type)
