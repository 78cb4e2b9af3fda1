"""The product's own settings, in a data folder that ends with the test process.

With PLACEMUSIC_TEST_DATABASE=postgresql, the database is on a throw-away PostgreSQL server.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

# The shell may be set up for a real site, whose database and bucket no test must touch.
for name in [name for name in os.environ if name.startswith("PLACEMUSIC_")]:
    if name.removeprefix("PLACEMUSIC_") not in {"MODEL_DIR", "SAMPLE_DATA", "TEST_DATABASE"}:
        del os.environ[name]

os.environ["PLACEMUSIC_DATA_DIR"] = tempfile.mkdtemp(prefix="placemusic-tests-")
os.environ["PLACEMUSIC_MAP_TILE_URL"] = ""  # Tests call no outside service.
os.environ.setdefault("PLACEMUSIC_MODEL_DIR", str(Path(__file__).parent.parent / ".cache/models"))
atexit.register(shutil.rmtree, os.environ["PLACEMUSIC_DATA_DIR"], ignore_errors=True)

from placemusic.settings import *  # noqa: E402, F403
from placemusic.settings import DATABASES, services  # noqa: E402

if os.environ.get("PLACEMUSIC_TEST_DATABASE") == "postgresql":
    # tests/databases.py starts the server, and fills in its port.
    DATABASES["default"] |= services.postgresql("postgresql://placemusic@127.0.0.1:1/tests")
else:
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
