"""What a key may do."""

from typing import Any

from rest_framework import exceptions, permissions
from rest_framework.request import Request

from apps.api.authentication import KEYWORD, key_of
from apps.api.models import Scope


def scope_needed(view: Any, method: str) -> Scope:
    """Safe methods need `read` and others `write`, unless the view has a `required_scope`."""
    usual = Scope.READ if method in permissions.SAFE_METHODS else Scope.WRITE
    return getattr(view, "required_scope", None) or usual


class HasScope(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if request.auth is None:
            raise exceptions.NotAuthenticated(f"Send the header “Authorization: {KEYWORD} <key>”.")
        method = request.method or ""
        scope = scope_needed(view, method)
        # A method that the view lacks gets its 405, whatever the scopes.
        if scope not in key_of(request).scopes and hasattr(view, method.lower()):
            raise exceptions.PermissionDenied(f"This API key lacks the scope “{scope}”.")
        return True
