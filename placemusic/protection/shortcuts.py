from django.contrib.contenttypes.models import ContentType
from django.contrib.contenttypes.views import shortcut
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404


def view_on_site(request: HttpRequest, content_type_id: str, object_id: str) -> HttpResponse:
    """Django's own checks no permission, and the address that it leads to holds a draft's name."""
    if not (content_type_id.isdecimal() and object_id.isdecimal()):
        raise Http404
    kind = get_object_or_404(ContentType, pk=content_type_id)
    allowing = (f"{kind.app_label}.{action}_{kind.model}" for action in ("view", "change"))
    if not any(map(request.user.has_perm, allowing)):
        raise PermissionDenied
    return shortcut(request, content_type_id, object_id)
