from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from apps.catalog.models import Place
from apps.catalog.permissions import may_preview
from apps.core.sendfile import sendfile
from apps.guides.models import Introduction, Walk


@require_safe
def introduction(request: HttpRequest, introduction_id: int) -> HttpResponse:
    audible = Introduction.objects.all()
    if not may_preview(request, Place):
        audible = audible.filter(place__is_published=True)
    if not may_preview(request, Walk):
        audible = audible.exclude(walk__is_published=False)
    return sendfile(get_object_or_404(audible, pk=introduction_id).audio, "audio/mpeg")
