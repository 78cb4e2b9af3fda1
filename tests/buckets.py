"""SeaweedFS, an S3 server, on loopback. The fixture `bucket` is a new, empty one there."""

import json
import os
import shutil
import signal
import socket
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from tests.services import Service, missing
from tests.sites import ROOT

KEYS = {"access_key": "testing", "secret_key": "testing"}


class SeaweedFS(Service):
    """Its master, volume server, filer and S3 gateway in one process, which checks signatures."""

    stop_signal = signal.SIGKILL  # Asked politely, it takes half a minute.

    def __init__(self):
        path = f"{ROOT}/.cache/seaweedfs/bin:{os.environ['PATH']}"
        if not (program := shutil.which("weed", path=path)):
            missing("SeaweedFS is not installed: put `weed` on PATH")
        super().__init__()
        self.program, self.url = program, f"http://127.0.0.1:{self.port}"
        keys = {"accessKey": KEYS["access_key"], "secretKey": KEYS["secret_key"]}
        identity = {"name": "tests", "credentials": [keys], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        # Each bucket would otherwise begin with seven volumes.
        (self.folder / "master.toml").write_text("[master.volume_growth]\ncopy_1 = 1\n")

    def command(self):
        parts = ["master", "volume", "filer"]
        ports = [
            *(f"{part}.port" for part in parts),
            *(f"{part}.port.grpc" for part in [*parts, "s3"]),
        ]
        with ExitStack() as held:  # Together, so that no two are the same.
            held.enter_context(socket.create_server(("127.0.0.1", self.port)))
            listeners = {
                name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in ports
            }
            options = {name: listener.getsockname()[1] for name, listener in listeners.items()}
        self.ports = [*options.values()]
        options |= {
            "ip": "127.0.0.1",
            "dir": self.folder,
            "master.peers": "none",  # So that it leads at once.
            "master.telemetry": "false",
            "volume.max": 1000,
            "volume.minFreeSpace": 0,
            "filer.localSocket": self.folder / "filer.sock",
            "s3.localSocket": self.folder / "s3.sock",
            "s3.config": "s3.json",
            "s3.port": self.port,
            "s3.port.iceberg": 0,
        }
        return [
            self.program,
            "server",
            "-s3",
            *(f"-{name}={value}" for name, value in options.items()),
        ]

    def stop(self):
        super().stop()
        for port in self.ports:  # No option moves these into its folder.
            for path in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                path.unlink()

    def answers(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", trust_env=False).is_success


@pytest.fixture(scope="session")
def s3_url():
    with pytest.MonkeyPatch.context() as patch, SeaweedFS() as server:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield server.url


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
