"""Who is calling, what they may do, and how often: `Authorization: Api-Key <key>`."""

import re
from typing import Any, NamedTuple

from django.db import connection
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions, throttling
from rest_framework.request import Request

from apps.api.models import ApiKey, Scope, scopes_of
from apps.core.throttles import count_call

KEYWORD = "Api-Key"

_KEY = re.compile(r"([A-Za-z0-9]{8})\.[A-Za-z0-9]+")
# Every request runs this, and the ORM takes ten times longer to write it than the database to run.
_FIND_KEY = f"""
    SELECT hashed_key, expiry_date < %s, name, requests_a_minute,
        can_read, can_give_feedback, can_write
    FROM {ApiKey._meta.db_table} WHERE prefix = %s AND NOT revoked
"""


class Caller(NamedTuple):
    """A checked key, as `request.auth`."""

    prefix: str
    name: str
    requests_a_minute: int
    scopes: list[Scope]


def caller_with(key: str) -> Caller:
    """Read the key afresh, so that revoking it takes effect in every process at once."""
    row = None
    if match := _KEY.fullmatch(key):
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        with connection.cursor() as cursor:
            cursor.execute(_FIND_KEY, [now, match[1]])
            row = cursor.fetchone()
    if not (match and row and ApiKey.objects.key_generator.verify(key, row[0])):
        raise exceptions.AuthenticationFailed("This API key is unknown or revoked.")
    _, has_expired, name, requests_a_minute, *granted = row
    if has_expired:
        raise exceptions.AuthenticationFailed("This API key has expired.")
    return Caller(match[1], name, requests_a_minute, scopes_of(*granted))


def caller_of(request: Request) -> Caller:
    assert isinstance(request.auth, Caller)
    return request.auth


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Caller] | None:
        keyword, _, key = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        return (None, caller_with(key.strip())) if keyword.lower() == KEYWORD.lower() else None

    def authenticate_header(self, request: Request) -> str:
        return KEYWORD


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
        if scope not in caller_of(request).scopes and hasattr(view, method.lower()):
            raise exceptions.PermissionDenied(f"This API key lacks the scope “{scope}”.")
        return True


class KeyThrottle(throttling.BaseThrottle):
    wait_s = 0

    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(caller := request.auth, Caller):
            self.wait_s = count_call(f"key:{caller.prefix}", caller.requests_a_minute, 60)
        return not self.wait_s

    def wait(self) -> float:
        return self.wait_s


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "ApiKey"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": f"`{KEYWORD} <key>`. The command `create_api_key` makes a key.",
        }
