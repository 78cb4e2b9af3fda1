"""The cache that all processes share, which the site can do without for a while."""

import logging
import time
from collections.abc import Callable
from typing import Any

import redis
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache

logger = logging.getLogger(__name__)

TIMEOUT_S = 1
TRY_AGAIN_AFTER_S = 2


def _or_own(name: str) -> Callable[..., Any]:
    def method(self: "SharedCache", *args: Any, **kwargs: Any) -> Any:
        if time.monotonic() >= SharedCache.try_again_at:
            try:
                return getattr(RedisCache, name)(self, *args, **kwargs)
            except redis.RedisError as error:
                SharedCache.try_again_at = time.monotonic() + TRY_AGAIN_AFTER_S
                logger.warning("Redis cannot be used, so this process caches alone: %s", error)
        return getattr(self._own, name)(*args, **kwargs)

    return method


class SharedCache(RedisCache):
    """Redis. While that is down, each process keeps its own entries and counts its own calls."""

    try_again_at = 0.0  # For all threads, though each has its own instance.

    def __init__(self, server: str, params: dict[str, Any]) -> None:
        patience = {"socket_timeout": TIMEOUT_S, "socket_connect_timeout": TIMEOUT_S}
        super().__init__([server], {**params, "OPTIONS": patience})
        self._own = LocMemCache(server, params)

    add = _or_own("add")
    clear = _or_own("clear")
    delete = _or_own("delete")
    delete_many = _or_own("delete_many")
    get = _or_own("get")
    get_many = _or_own("get_many")
    has_key = _or_own("has_key")
    incr = _or_own("incr")
    set = _or_own("set")
    set_many = _or_own("set_many")
    touch = _or_own("touch")
