"""The page that gives a curator the code for an embedded player."""

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_safe

from apps.catalog.models import Place
from apps.catalog.permissions import may_preview
from apps.core import languages
from apps.core.identity import current_identity, public_url
from apps.guides.models import Walk

FRAME = '<iframe src="{}" title="{}" width="100%" height="560" frameborder="0"></iframe>'


@require_safe
def embed_code(request: HttpRequest, model: type[Place | Walk], item_id: int) -> HttpResponse:
    if not may_preview(request, model):
        raise PermissionDenied
    item = get_object_or_404(model._default_manager.all(), pk=item_id)
    offered = {code: languages.known()[code] for code in current_identity().offered_languages}
    chosen = request.GET.get("language", "")
    query = {languages.PARAMETER: chosen} if chosen in offered else {}
    path = reverse(f"{model._meta.model_name}-embed", args=[item.slug], query=query)
    context = {
        "title": f"Embed “{item}”",
        "item": item,
        "has_public_url": bool(settings.PUBLIC_URL),
        "offered": offered,
        "chosen": chosen,
        "code": format_html(FRAME, public_url(request, path), item),
        "preview": format_html(FRAME, path, "Preview"),
    }
    return render(request, "curation/embed_code.html", admin.site.each_context(request) | context)
