"""The REST API."""

from corsheaders.defaults import default_headers

from placemusic.settings.environment import env

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["apps.api.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["apps.api.permissions.HasScope"],
    "DEFAULT_THROTTLE_CLASSES": ["apps.api.throttling.KeyThrottle"],
    "DEFAULT_PARSER_CLASSES": ["apps.api.parsers.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["apps.api.renderers.JsonRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "apps.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "apps.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "apps.api.exceptions.handle",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "placemusic",
    "DESCRIPTION": "Music that suits a place, and why.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_SUFFIX": "",
    "ENUM_NAME_OVERRIDES": {
        "Fit": "apps.recommendations.models.Fit",
        "MusicPolicy": "apps.catalog.policies.MusicPolicy",
        "Sensitivity": "apps.catalog.policies.Sensitivity",
        "Voice": "apps.catalog.playback.Voice",
        "FeatureType": ["Feature"],
        "FeatureCollectionType": ["FeatureCollection"],
        "PointType": ["Point"],
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# The web pages that may call the API, and read audio and pictures from scripts. No cookie counts.
_origins = [origin.strip().rstrip("/") for origin in env.list("CORS_ORIGINS", default=[])]
CORS_ALLOW_ALL_ORIGINS = "*" in _origins
CORS_ALLOWED_ORIGINS = [origin for origin in _origins if origin != "*"]
CORS_URLS_REGEX = r"/(api/v1|audio|introductions|pictures)/"
CORS_ALLOW_HEADERS = [*default_headers, "if-match", "if-none-match", "if-range", "range"]
CORS_EXPOSE_HEADERS = ["Accept-Ranges", "Content-Range", "ETag", "Location", "Retry-After"]
