import logging
import tempfile

from django.conf import settings
from django.core.cache import caches
from django.core.cache.backends.redis import RedisCache
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.core.outages import disk_is_full
from apps.jobs.models import Job

logger = logging.getLogger(__name__)

LEAST_ROOM_BYTES = 2**20


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Job.objects.exists()
        if isinstance(cache := caches["default"], RedisCache):
            RedisCache.has_key(cache, "healthz")  # Our subclass would hide an outage.
        with tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:  # Free space hides a quota.
            file.write(bytes(LEAST_ROOM_BYTES))
    except Exception as error:
        logger.warning("The site is not ready: %s", error)
        return _plain("disk full" if disk_is_full(error) else "not ready", 503)
    return _plain("ok", 200)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_KEY:
        return _plain("Not found.", 404)
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(key, settings.METRICS_KEY):
        refusal = _plain("Send the key, as `Authorization: Bearer <key>`.", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal

    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from placemusic.monitoring import gauges, traffic

    text = generate_latest(traffic.counter()) + generate_latest(gauges.SiteGauges())
    return HttpResponse(text, content_type=CONTENT_TYPE_PLAIN_0_0_4)


def _plain(text: str, status: int) -> HttpResponse:
    return HttpResponse(text, content_type="text/plain", status=status)
