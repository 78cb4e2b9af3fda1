"""The visitors' languages: English, and one for each catalogue."""

from placemusic import translations
from placemusic.settings.environment import DATA_DIR
from placemusic.settings.security import SECURE_SSL_REDIRECT

LANGUAGE_CODE = "en-gb"

_sources = translations.sources(translations.SHIPPED, DATA_DIR / "languages")
LANGUAGES = [(LANGUAGE_CODE, "English"), *dict(map(translations.language_of, _sources)).items()]
LOCALE_PATHS = [translations.compiled(path, DATA_DIR / "compiled") for path in reversed(_sources)]

LANGUAGE_COOKIE_NAME = "language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LANGUAGE_COOKIE_SECURE = SECURE_SSL_REDIRECT
