"""An S3-compatible server on loopback. Import both fixtures where a test needs a bucket."""

import logging
import uuid

import pytest

KEYS = {"access_key": "testing", "secret_key": "testing"}


@pytest.fixture(scope="session")
def s3_url():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        server = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
        server.start()
        yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        server.stop()


class Bucket:
    """A new, empty bucket."""

    def __init__(self, url):
        from apps.core.storage.bucket import BucketStorage

        name = uuid.uuid4().hex
        self.options = {"bucket_name": name, "endpoint_url": url, "region_name": "us-east-1"} | KEYS
        self.variables = {  # For a `Site`.
            "PLACEMUSIC_S3_BUCKET": name,
            "PLACEMUSIC_S3_ENDPOINT_URL": url,
            **{f"PLACEMUSIC_S3_{key.upper()}": value for key, value in KEYS.items()},
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.storage = BucketStorage(**self.options)
        self.storage.bucket.create()

    def use(self, settings):
        """Keep this process's media here, until the test ends."""
        default = {"BACKEND": "apps.core.storage.bucket.BucketStorage", "OPTIONS": self.options}
        settings.STORAGES = {**settings.STORAGES, "default": default}


@pytest.fixture
def bucket(s3_url):
    return Bucket(s3_url)
