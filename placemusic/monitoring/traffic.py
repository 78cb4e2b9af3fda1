"""Counts of requests. Each web process keeps its own, and shows them to the others in the cache."""

import functools
import os
import socket
import threading
import time
from collections.abc import Iterator

from django.core.cache import cache
from prometheus_client import Histogram, Metric

BUCKETS_S = (0.005, 0.025, 0.1, 0.5, 2.5, 10)
SHARE_EVERY_S = 10
FORGET_AFTER_S = 120
INDEX = "traffic"


class Traffic:
    def __init__(self, process: str) -> None:
        self.process = process
        self._sharing = threading.Lock()
        self._durations = Histogram(
            "placemusic_request_duration_seconds",
            "Time until a view's answer was ready.",
            ["process", "route", "method", "status"],
            buckets=BUCKETS_S,
            registry=None,
        )
        self._series = functools.cache(functools.partial(self._durations.labels, process))

    def count(self, route: str, method: str, status: int, duration_s: float) -> None:
        self._series(route, method, status).observe(duration_s)

    def share(self) -> list[str]:
        """Put our counts in the cache, and return the keys of every process's."""
        key = f"{INDEX}:{self.process}"
        with self._sharing:  # Or an older count could replace a newer one.
            (metric,) = self._durations.collect()
            samples = [sample for sample in metric.samples if not sample.name.endswith("_created")]
            cache.set(key, samples, FORGET_AFTER_S)
        # Of two that write the index at once, one is left out until its next turn.
        now = time.time()
        seen = cache.get(INDEX, {}) | {key: now}
        seen = {other: at for other, at in seen.items() if at > now - FORGET_AFTER_S}
        cache.set(INDEX, seen, FORGET_AFTER_S)
        return sorted(seen)

    def keep_sharing(self) -> None:
        while True:
            time.sleep(SHARE_EVERY_S)
            self.share()

    def collect(self) -> Iterator[Metric]:
        """Yield the counts of all processes. Ours come from the cache too, so none ever falls."""
        (metric,) = self._durations.describe()
        for samples in cache.get_many(self.share()).values():
            metric.samples += samples
        yield metric


@functools.cache
def counter() -> Traffic:
    traffic = Traffic(f"{socket.gethostname()}:{os.getpid()}")
    threading.Thread(target=traffic.keep_sharing, name="metrics", daemon=True).start()
    return traffic
