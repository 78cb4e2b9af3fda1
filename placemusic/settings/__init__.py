"""Settings. An operator changes them by PLACEMUSIC_* variables: see docs/operators/settings.md."""

from placemusic.admin_site import UNFOLD  # noqa: F401
from placemusic.settings.api import *  # noqa: F403
from placemusic.settings.environment import DATA_DIR, MODEL_DIR, PACKAGE_DIR, env  # noqa: F401
from placemusic.settings.languages import *  # noqa: F403
from placemusic.settings.logs import *  # noqa: F403
from placemusic.settings.security import *  # noqa: F403
from placemusic.settings.services import *  # noqa: F403
from placemusic.settings.storage import *  # noqa: F403

INSTALLED_APPS = [
    "placemusic",
    "apps.core",
    "apps.jobs",
    "apps.catalog",
    "apps.tagging",
    "apps.knowledge",
    "apps.game",
    "apps.search",
    "apps.recommendations",
    "apps.guides",
    "apps.plays",
    "apps.evaluation",
    "apps.curation",
    "apps.imports",
    "apps.sources",
    "apps.visitors",
    "apps.api",
    "apps.demo",
    "apps.backups",
    "unfold",
    "unfold.contrib.import_export",
    # The URL configuration discovers the admin modules, so commands and workers never load them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "corsheaders",
    "csp",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "import_export",
    "js_lib_leaflet",
    "rest_framework",
    "rest_framework_api_key",
]

ROOT_URLCONF = "placemusic.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "apps.core.identity.context",
            ],
        },
    },
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

GAME_ROUND_S = env.float("GAME_ROUND_S", 30)
GAME_LOBBY_S = env.float("GAME_LOBBY_S", 5)
GAME_GRACE_S = env.float("GAME_GRACE_S", 15)

CONTACT = " ".join(env.str("CONTACT", "").split())
WIKIDATA_API_URL = env.str("WIKIDATA_API_URL", "https://www.wikidata.org/w/api.php")
WIKIDATA_SPARQL_URL = env.str("WIKIDATA_SPARQL_URL", "https://query.wikidata.org/sparql")
DBPEDIA_SPARQL_URL = env.str("DBPEDIA_SPARQL_URL", "https://dbpedia.org/sparql")
COMMONS_API_URL = env.str("COMMONS_API_URL", "https://commons.wikimedia.org/w/api.php")
COMMONS_FILE_HOSTS = env.list(
    "COMMONS_FILE_HOSTS", default=["https://upload.wikimedia.org", "https://thumb.wikimedia.org"]
)
MAX_DOWNLOAD_MB = env.int("MAX_DOWNLOAD_MB", 100)

TIME_ZONE = env.str("TIME_ZONE", "UTC")

MAP_TILE_URL = env.str("MAP_TILE_URL", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
MAP_ATTRIBUTION = env.str("MAP_ATTRIBUTION", None)  # OpenStreetMap's, in the reader's language.

STATIC_URL = "/static/"
DATA_UPLOAD_MAX_NUMBER_FILES = 500

IMPORT_EXPORT_EXPORT_PERMISSION_CODE = "view"
