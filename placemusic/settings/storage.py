"""Where audio, pictures, trained models and uploads are kept."""

from typing import Any

from placemusic.settings.environment import DATA_DIR, env

MEDIA_ROOT = DATA_DIR / "media"  # Has no URL: views check rights and then send a file.

FILE_UPLOAD_HANDLERS = [
    "django.core.files.uploadhandler.MemoryFileUploadHandler",
    "placemusic.uploads.NamelessFileHandler",
]

STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "apps.core.storage.folder.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

if _bucket := env.str("S3_BUCKET", ""):
    _keys = {key: env.str(f"S3_{key.upper()}", "") for key in ("access_key", "secret_key")}
    if not all(_keys.values()):  # boto3 would go looking for some, on the machine and beyond.
        raise SystemExit(
            "PLACEMUSIC_S3_BUCKET needs PLACEMUSIC_S3_ACCESS_KEY and PLACEMUSIC_S3_SECRET_KEY."
        )
    STORAGES["default"] = {
        "BACKEND": "apps.core.storage.bucket.BucketStorage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("S3_ENDPOINT_URL", "") or None,
            "region_name": env.str("S3_REGION", "") or "us-east-1",
            "security_token": None,
            "session_profile": None,
            **_keys,
        },
    }
