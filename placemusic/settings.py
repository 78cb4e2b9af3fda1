"""Settings. Those that an operator may change are PLACEMUSIC_* variables: see docs/operating.md."""

from pathlib import Path
from urllib.parse import quote

import environ
import platformdirs

from placemusic import data_dir
from placemusic.admin_site import UNFOLD  # noqa: F401

env = environ.Env()
env.prefix = "PLACEMUSIC_"

PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = Path(env.str("DATA_DIR", "") or platformdirs.user_data_dir("placemusic"))
DATA_DIR = DATA_DIR.expanduser().resolve()
MODEL_DIR = Path(env.str("MODEL_DIR", "") or DATA_DIR / "models").expanduser().resolve()

SECRET_KEY = data_dir.prepare(DATA_DIR)
DEBUG = env.bool("DEBUG", False)
PUBLIC_HOSTS = env.list("ALLOWED_HOSTS", default=[])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *PUBLIC_HOSTS]

INSTALLED_APPS = [
    "placemusic",
    "apps.jobs",
    "apps.catalog",
    "apps.tagging",
    "apps.knowledge",
    "apps.game",
    "apps.recommendations",
    "apps.curation",
    "unfold",
    "unfold.contrib.import_export",
    # The URL configuration discovers the admin modules, so commands and workers never load them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "import_export",
    "js_lib_leaflet",
    "rest_framework",
    "rest_framework_api_key",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "placemusic.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries this folder inside the placemusic app, where APP_DIRS finds it.
        "DIRS": [PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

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
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS = {"default": {"BACKEND": "apps.game.sockets.layer.InMemoryLayer"}}
GAME_ROUND_S = env.float("GAME_ROUND_S", 30)
GAME_LOBBY_S = env.float("GAME_LOBBY_S", 5)
GAME_GRACE_S = env.float("GAME_GRACE_S", 15)

CONTACT = " ".join(env.str("CONTACT", "").split())
WIKIDATA_API_URL = env.str("WIKIDATA_API_URL", "https://www.wikidata.org/w/api.php")
WIKIDATA_SPARQL_URL = env.str("WIKIDATA_SPARQL_URL", "https://query.wikidata.org/sparql")
DBPEDIA_SPARQL_URL = env.str("DBPEDIA_SPARQL_URL", "https://dbpedia.org/sparql")
COMMONS_API_URL = env.str("COMMONS_API_URL", "https://commons.wikimedia.org/w/api.php")
COMMONS_FILE_HOSTS = env.list("COMMONS_FILE_HOSTS", default=["https://upload.wikimedia.org"])
MAX_DOWNLOAD_MB = env.int("MAX_DOWNLOAD_MB", 100)

CELERY_BROKER_URL = "sqla+sqlite:///" + quote(str(DATA_DIR / "broker.sqlite3"))
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

LANGUAGE_CODE = "en-gb"
TIME_ZONE = env.str("TIME_ZONE", "UTC")

MAP_TILE_URL = env.str("MAP_TILE_URL", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
MAP_ATTRIBUTION = env.str(
    "MAP_ATTRIBUTION",
    '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors',
)

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "media"  # Has no URL: views check rights and then send a file.
DATA_UPLOAD_MAX_NUMBER_FILES = 500

IMPORT_EXPORT_EXPORT_PERMISSION_CODE = "view"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["apps.recommendations.api.keys.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["apps.recommendations.api.keys.HasKey"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "apps.recommendations.api.paging.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "placemusic",
    "DESCRIPTION": "Music that suits a place, and why.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
