"""Who may see drafts, and hear uncleared audio, outside the admin."""

from django.db.models import Model
from django.http import HttpRequest


def may_preview(request: HttpRequest, model: type[Model]) -> bool:
    user, app, name = request.user, model._meta.app_label, model._meta.model_name
    return user.is_staff and any(user.has_perm(f"{app}.{may}_{name}") for may in ("view", "change"))
