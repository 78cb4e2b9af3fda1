"""The PLACEMUSIC_* variables, and the folders that they name."""

from pathlib import Path

import environ

from placemusic import data_dir

env = environ.Env()
env.prefix = "PLACEMUSIC_"

PACKAGE_DIR = Path(__file__).resolve().parent.parent
DATA_DIR = data_dir.location()
MODEL_DIR = Path(env.str("MODEL_DIR", "") or DATA_DIR / "models").expanduser().resolve()
