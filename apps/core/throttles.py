"""Telling callers apart without keeping their addresses, and limiting how often they call."""

import ipaddress
import secrets
import time
from contextlib import suppress

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

# The people that one address may stand for: a coach party, a classroom, a museum's Wi-Fi. Each
# limit on an address is a multiple of it.
PARTY = 100


def hash_address(address: str) -> str:
    """Hash an address with the site's secret. One IPv6 household has a whole /64 to itself."""
    with suppress(ValueError):
        ip = ipaddress.IPv6Address(address)
        address = str(ip.ipv4_mapped or ipaddress.ip_network((ip, 64), strict=False))
    return salted_hmac("tagger address", address, algorithm="sha256").hexdigest()


def address_hash_of(request: HttpRequest) -> str:
    return hash_address(request.META.get("REMOTE_ADDR", ""))


def browser_key(request: HttpRequest) -> str:
    """Name a browser that has sent a form. Unlike a new session, two quick taps share the name."""
    secret = request.COOKIES.get(settings.CSRF_COOKIE_NAME) or secrets.token_hex()
    return salted_hmac("browser", secret, algorithm="sha256").hexdigest()[:32]


def count_call(bucket: str, limit: int, window_s: int, weight: int = 1) -> int:
    """Count a call, in the cache that all processes share. Return the seconds to wait, or 0."""
    window, elapsed_s = divmod(int(time.time()), window_s)
    key = f"calls:{bucket}:{window}"
    try:
        calls = cache.incr(key, weight)
    except ValueError:  # The first call in this window.
        calls = weight if cache.add(key, weight, 2 * window_s) else cache.incr(key, weight)
    return window_s - elapsed_s if calls > limit else 0
