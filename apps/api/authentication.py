"""Who is calling: `Authorization: Api-Key <key>`."""

import re
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions
from rest_framework.request import Request

from apps.api.models import ApiKey
from apps.core.versioned_cache import versioned

KEYWORD = "Api-Key"

_KEY = re.compile(r"([A-Za-z0-9]{8})\.[A-Za-z0-9]+")


class KeyAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey] | None:
        keyword, _, sent = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if keyword.lower() != KEYWORD.lower():
            return None
        match = _KEY.fullmatch(sent.strip())
        key = _usable_keys().get(match[1]) if match else None
        if not (key and ApiKey.objects.key_generator.verify(sent.strip(), key.hashed_key)):
            raise exceptions.AuthenticationFailed("This API key is unknown or revoked.")
        if key.has_expired:
            raise exceptions.AuthenticationFailed("This API key has expired.")
        return None, key

    def authenticate_header(self, request: Request) -> str:
        return KEYWORD


def key_of(request: Request) -> ApiKey:
    assert isinstance(request.auth, ApiKey)
    return request.auth


@versioned("api keys")
def _usable_keys() -> dict[str, ApiKey]:
    """Revoking or changing a key renews the subject, so it holds in every process at once."""
    return {key.prefix: key for key in ApiKey.objects.get_usable_keys()}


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
