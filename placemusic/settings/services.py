"""The database, cache, broker and channel layer, embedded or not: docs/operators/scaling.md."""

import ssl
from typing import Any
from urllib.parse import quote

from placemusic.settings.environment import DATA_DIR, env

DATABASE_URL = env.str("DATABASE_URL", "")
REDIS_URL = env.str("REDIS_URL", "")

if DATABASE_URL and not DATABASE_URL.startswith(("postgresql://", "postgres://")):
    raise SystemExit("PLACEMUSIC_DATABASE_URL must look like postgresql://user:password@host/name.")
if REDIS_URL and not REDIS_URL.startswith(("redis://", "rediss://")):
    raise SystemExit("PLACEMUSIC_REDIS_URL must look like redis://host:6379/0.")


def postgresql(url: str) -> dict[str, Any]:
    database = env.db_url_config(url, engine="placemusic.postgresql")
    # So that a server that vanishes is an error, and not a wait without end.
    patience = {"connect_timeout": 10, "keepalives_idle": 15, "tcp_user_timeout": 30_000}
    options = patience | database.get("OPTIONS", {})
    return {**database, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}


_SQLITE = {
    "ENGINE": "placemusic.sqlite",
    "NAME": DATA_DIR / "db.sqlite3",
    "OPTIONS": {
        # A transaction that reads before it writes would fail at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA mmap_size=1073741824",
    },
}
DATABASES: dict[str, dict[str, Any]] = {
    "default": {**(postgresql(DATABASE_URL) if DATABASE_URL else _SQLITE), "CONN_MAX_AGE": None}
}

SESSION_ENGINE = "placemusic.sessions"

CACHES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},  # A rate limit must not be pushed out by others.
    },
}
_IN_MEMORY = {"BACKEND": "channels.layers.InMemoryChannelLayer"}
# A socket that opens while Redis is down takes the local one.
CHANNEL_LAYERS: dict[str, dict[str, Any]] = {"default": _IN_MEMORY, "local": _IN_MEMORY}
CELERY_BROKER_URL = "sqla+sqlite:///" + quote(str(DATA_DIR / "broker.sqlite3"))

if REDIS_URL:
    CACHES["default"] |= {"BACKEND": "placemusic.cache.SharedCache", "LOCATION": REDIS_URL}
    CHANNEL_LAYERS["default"] = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {
            "hosts": [
                {
                    "address": REDIS_URL,
                    "socket_timeout": 2,
                    "socket_connect_timeout": 1,
                    "health_check_interval": 5,
                }
            ]
        },
    }
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 10, "socket_connect_timeout": 5}
    if REDIS_URL.startswith("rediss:"):  # Celery would accept any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}

CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # A worker waits for as long as Redis is down.
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # No effect, but no warning.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
