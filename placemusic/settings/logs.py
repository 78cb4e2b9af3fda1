"""What is logged and measured, and how: see docs/operators/deploying.md."""

import os

from placemusic.settings.environment import env

LOG_FORMATS = {
    "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
    "json": {
        "()": "pythonjsonlogger.json.JsonFormatter",
        "fmt": "%(levelname)s %(name)s %(message)s",
        "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
        "timestamp": "time",
    },
}
_LEVELS = ["DEBUG", "INFO", "WARNING", "ERROR"]
_format = env.str("LOG_FORMAT", "").lower() or "plain"
_level = env.str("LOG_LEVEL", "").upper() or "WARNING"
if _format not in LOG_FORMATS:
    raise SystemExit(f"PLACEMUSIC_LOG_FORMAT must be one of: {', '.join(LOG_FORMATS)}.")
if _level not in _LEVELS:
    raise SystemExit(f"PLACEMUSIC_LOG_LEVEL must be one of: {', '.join(_LEVELS)}.")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": LOG_FORMATS[_format]},
    "filters": {"context": {"()": "placemusic.monitoring.logs.ContextFilter"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "chosen", "filters": ["context"]},
    },
    # Below warnings, libraries log callers' addresses, query strings and signed requests.
    "root": {"handlers": ["stderr"], "level": max(_level, "WARNING", key=_LEVELS.index)},
    "loggers": {
        "apps": {"level": _level},
        "placemusic": {"level": _level},
        "django": {"handlers": [], "level": "ERROR"},
    },
}
CELERY_IMPORTS = ["placemusic.monitoring.job_logs"]

METRICS_KEY = os.environ.get("PLACEMUSIC_METRICS_KEY", "")  # `env` gives a leading $ a meaning.
