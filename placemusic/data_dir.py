"""The folder that holds all of a site's state."""

import secrets
from pathlib import Path

import environ
import platformdirs
from filelock import FileLock


def location() -> Path:
    given = environ.Env().str("PLACEMUSIC_DATA_DIR", "")
    return Path(given or platformdirs.user_data_dir("placemusic")).expanduser().resolve()


def holds(name: str) -> bool:
    """Look without making anything, as loading the settings would."""
    try:
        return (location() / name).stat().st_size > 0
    except FileNotFoundError:
        return False
    except OSError:  # `prepare` will say what is wrong.
        return True


def prepare(data_dir: Path) -> str:
    """Create the folder if it is new, and return the site's secret key."""
    key_file = data_dir / "secret_key"
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(data_dir / "secret_key.lock"):
            if not key_file.exists() or not key_file.stat().st_size:
                key_file.touch(mode=0o600)
                key_file.write_text(secrets.token_urlsafe(50))
            # The database holds sessions, so it is private even in a folder that is not.
            if not (database := data_dir / "db.sqlite3").exists():
                database.touch(mode=0o600)
            return key_file.read_text()
    except OSError as error:
        raise SystemExit(
            f"The data folder {data_dir} cannot be used: {error.strerror}. "
            "Set PLACEMUSIC_DATA_DIR to a folder that you can write to."
        ) from error
