"""The PLACEMUSIC_* variables, and the folders that they name."""

from pathlib import Path

import environ
import platformdirs

env = environ.Env()
env.prefix = "PLACEMUSIC_"

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = Path(env.str("DATA_DIR", "") or platformdirs.user_data_dir("placemusic"))
DATA_DIR = DATA_DIR.expanduser().resolve()
MODEL_DIR = Path(env.str("MODEL_DIR", "") or DATA_DIR / "models").expanduser().resolve()
