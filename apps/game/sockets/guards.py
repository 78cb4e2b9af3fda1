"""Who may open a socket, and how much they may send."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from urllib.parse import urlsplit

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest

from apps.core.throttles import PARTY

MAX_SOCKETS_PER_ADDRESS = 2 * PARTY  # In one process.
MESSAGES_PER_S = 5
MESSAGES_AT_ONCE = 40  # Enough to send a whole round's words again after a lost connection.


class Close(IntEnum):
    MALFORMED = 4400
    SUPERSEDED = 4409
    TOO_LARGE = 4413
    TOO_FAST = 4429
    SERVER_ERROR = 4500


def is_same_origin(headers: Mapping[bytes, bytes]) -> bool:
    """Was the socket opened by one of our own pages? Another port is another site."""
    host, origin = (headers.get(name, b"").decode("latin-1") for name in (b"host", b"origin"))
    request = HttpRequest()
    request.META["HTTP_HOST"] = host
    try:
        return urlsplit(origin).netloc.lower() == request.get_host().lower()
    except (ValueError, DisallowedHost):
        return False


@dataclass
class Allowance:
    """A token bucket."""

    updated_at: float
    left: float = MESSAGES_AT_ONCE

    def spend(self, now: float) -> bool:
        self.left = min(self.left + (now - self.updated_at) * MESSAGES_PER_S, MESSAGES_AT_ONCE) - 1
        self.updated_at = now
        return self.left >= 0
