"""How often a key may call."""

from typing import Any

from rest_framework import throttling
from rest_framework.request import Request

from apps.api.models import ApiKey
from apps.core.throttles import count_call


class KeyThrottle(throttling.BaseThrottle):
    wait_s = 0

    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(key := request.auth, ApiKey):
            self.wait_s = count_call(f"key:{key.prefix}", key.requests_a_minute, 60)
        return not self.wait_s

    def wait(self) -> float:
        return self.wait_s
