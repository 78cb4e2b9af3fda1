"""Who may reach the site, and how: see docs/operators/security.md."""

import os
import re
from datetime import timedelta

from csp.constants import NONE, SELF

from placemusic import data_dir
from placemusic.settings.environment import DATA_DIR, env

DEBUG = env.bool("DEBUG", False)

_stored_key = data_dir.prepare(DATA_DIR)
# Not through `env`, which takes a value that starts with $ for the name of another variable.
SECRET_KEY = os.environ.get("PLACEMUSIC_SECRET_KEY") or _stored_key
if _stored_key != SECRET_KEY and len(SECRET_KEY) < 32:
    raise SystemExit("PLACEMUSIC_SECRET_KEY is too short. Make one with `openssl rand -hex 32`.")

# As a browser spells an origin: in lower case, and without its scheme's own port.
PUBLIC_URL = re.sub(
    r"^(https://.*):443$|^(http://.*):80$",
    r"\1\2",
    env.str("PUBLIC_URL", "").strip().rstrip("/").lower(),
)
PUBLIC_HOSTS = env.list("ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = []
if PUBLIC_URL:
    _public = re.fullmatch(r"https?://(([a-z\d.-]+|\[[a-f\d:]+\])(:\d+)?)", PUBLIC_URL)
    if not _public:
        raise SystemExit(
            "PLACEMUSIC_PUBLIC_URL must be an address with no path, such as "
            f"https://music.example.org, but it is {PUBLIC_URL}."
        )
    SECURE_SSL_HOST = _public[1]
    PUBLIC_HOSTS.append(_public[2])
    CSRF_TRUSTED_ORIGINS.append(PUBLIC_URL)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *PUBLIC_HOSTS]
# The web server takes the caller's address and scheme from these proxies' X-Forwarded-* headers.
TRUSTED_PROXIES = env.list("TRUSTED_PROXIES", default=["127.0.0.1", "::1"])

SECURE_SSL_REDIRECT = PUBLIC_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT
# Browsers' preload lists ask for a year, so nobody can put the site on one for good.
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if SECURE_SSL_REDIRECT else 0

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],  # Leaflet blanks a tile with a data: image.
        # Safari before 15.4 does not take a socket for 'self'.
        "connect-src": [SELF, *(url.replace("http", "ws", 1) for url in CSRF_TRUSTED_ORIGINS)],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    },
}

# As much as a zip of albums may unpack to.
MAX_UPLOAD_BYTES = env.int("MAX_UPLOAD_MB", 50 * 1024) * 2**20

MIDDLEWARE = [
    "placemusic.monitoring.middleware.probes",
    "placemusic.monitoring.middleware.observe_requests",
    "apps.core.middleware.read_versions_once",
    "django.middleware.security.SecurityMiddleware",
    "placemusic.protection.content_policy.ContentPolicyMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "apps.core.middleware.choose_language",
    "placemusic.outages.explain_outages",
    "placemusic.protection.bodies.BodyLimitMiddleware",
    "apps.api.middleware.ApiMiddleware",
    "placemusic.sessions.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"

# By address and not by user, or anyone could lock the admin out from everywhere.
AXES_LOCKOUT_PARAMETERS = ["ip_address"]
AXES_CLIENT_IP_CALLABLE = "placemusic.protection.logins.pseudonymous_address"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "locked_out.html"
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False
