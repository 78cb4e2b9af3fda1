"""The product's own settings, in a data folder that ends with the test process."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

os.environ["PLACEMUSIC_DATA_DIR"] = tempfile.mkdtemp(prefix="placemusic-tests-")
os.environ["PLACEMUSIC_MAP_TILE_URL"] = ""  # Tests call no outside service.
os.environ.setdefault("PLACEMUSIC_MODEL_DIR", str(Path(__file__).parent.parent / ".cache/models"))
atexit.register(shutil.rmtree, os.environ["PLACEMUSIC_DATA_DIR"], ignore_errors=True)

from placemusic.settings import *  # noqa: E402, F403
from placemusic.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, as in production: jobs and servers reach it from other threads.
DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Spares each test client a scan of all static files.
