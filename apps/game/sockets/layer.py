import time
from typing import Any

from channels.layers import InMemoryChannelLayer

SWEEP_EVERY_S = 5
EVERYONE = "players"  # The group of one process's sockets.


class InMemoryLayer(InMemoryChannelLayer):
    """Channels' own layer searches every channel for expired messages, on every message."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._sweep_at = 0.0

    def _clean_expired(self) -> None:
        if time.monotonic() >= self._sweep_at:
            self._sweep_at = time.monotonic() + SWEEP_EVERY_S
            super()._clean_expired()
