"""The pictures on a track's page. Each part is fetched after the page, which stays quick."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils.cache import patch_cache_control
from unfold.admin import ModelAdmin

from apps.catalog.models import Track
from apps.core.exceptions import ExpectedError
from apps.core.storage import media
from apps.tagging.models import Prediction, Tag

PARTS = ["waveform", "patterns"]
CACHED_S = 24 * 3600  # A track's audio changes only when it was cut short.


class SoundMixin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.sound_view, cacheable=True)
        parts = [
            path(f"<int:track_id>/{part}/", view, {"part": part}, name=f"catalog_track_{part}")
            for part in PARTS
        ]
        return [*parts, *super().get_urls()]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context["odds"] = _odds(context["original"])
        return super().render_change_form(request, context, *args, **kwargs)

    def sound_view(self, request: HttpRequest, track_id: int, part: str) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        from apps.curation import sound_pictures

        audio = get_object_or_404(Track, pk=track_id).audio.name or ""
        draw = sound_pictures.waveform if part == "waveform" else sound_pictures.patterns
        try:
            with media.local_path(audio) as file:
                drawn = draw(file)
        except ExpectedError as error:
            return render(request, "curation/sound/unreadable.html", {"cause": error})
        response = render(request, f"curation/sound/{part}.html", {part: drawn})
        patch_cache_control(response, private=True, max_age=CACHED_S)
        return response


def _odds(track: Track) -> list[tuple[Tag, float, bool]]:
    """Return each tag, its probability, and whether that reaches the threshold: likeliest first."""
    if (prediction := Prediction.objects.filter(track=track).first()) is None:
        return []
    odds = [
        (tag, prediction.probabilities[str(tag.pk)], tag.pk in prediction.predicted)
        for tag in Tag.objects.active()
        if str(tag.pk) in prediction.probabilities
    ]
    return sorted(odds, key=lambda row: -row[1])
