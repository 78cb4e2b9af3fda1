"""The database, cache, broker and channel layer: embedded, or scaled out."""

from urllib.parse import quote

from placemusic.settings.environment import DATA_DIR

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "db.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A transaction that reads before it writes would fail at once, whatever the timeout.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL",
        },
    },
}

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},  # A rate limit must not be pushed out by others.
    },
}
CHANNEL_LAYERS = {"default": {"BACKEND": "apps.game.sockets.layer.InMemoryLayer"}}

CELERY_BROKER_URL = "sqla+sqlite:///" + quote(str(DATA_DIR / "broker.sqlite3"))
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
