"""Where audio, pictures, trained models and uploads are kept."""

from placemusic.settings.environment import DATA_DIR

MEDIA_ROOT = DATA_DIR / "media"  # Has no URL: views check rights and then send a file.
