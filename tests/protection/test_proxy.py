"""A public site behind deploy/nginx.conf, with a certificate of its own making."""

import shutil
import signal
import socket
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest
from django.utils.crypto import salted_hmac
from websockets.sync.client import connect

from tests.factories import write_tune
from tests.services import Service, free_port, missing
from tests.sites import ROOT

SECRET_KEY = "a key for this test alone, which is long enough to pass Django's own check"
CALLER = "127.0.0.2"


class Nginx(Service):
    stop_signal = signal.SIGTERM

    def __init__(self):
        if not (shutil.which("nginx") and shutil.which("openssl")):
            missing("nginx or openssl is not installed")
        super().__init__()
        self.url = f"https://127.0.0.1:{self.port}"

    def configure(self, upstream):
        certify = "req -x509 -newkey ed25519 -nodes -keyout privkey.pem -out fullchain.pem"
        names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        command = f"openssl {certify} {names}".split()
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        config = (ROOT / "deploy/nginx.conf").read_text()
        for theirs, ours in {
            "listen 80": f"listen 127.0.0.1:{free_port()}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "http://127.0.0.1:8000": upstream,
            "/etc/letsencrypt/live/music.example.org": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            config = config.replace(theirs, ours)
        kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {}\n"
            f"http {{ access_log off; {scratch}\n{config} }}"
        )
        return self

    def command(self):
        return ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]

    def answers(self):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@pytest.fixture
def public(site, tmp_path):
    nginx = Nginx()
    site.env |= {
        "PLACEMUSIC_PUBLIC_URL": nginx.url,
        "PLACEMUSIC_SECRET_KEY": SECRET_KEY,
        "PLACEMUSIC_LOG_FORMAT": "json",
        "PLACEMUSIC_LOG_LEVEL": "debug",
    }
    site.run("import_tracks", write_tune(tmp_path / "music/air.mp3").parent, "--cleared")
    with site.serving("--web-only") as server, nginx.configure(server.url):
        transport = httpx.HTTPTransport(verify=nginx.tls, local_address=CALLER)
        headers = {"Origin": nginx.url, "X-Forwarded-For": "192.0.2.1"}  # A lie.
        with httpx.Client(
            base_url=nginx.url, transport=transport, headers=headers, timeout=60
        ) as browser:
            yield server, nginx, browser


def post(browser, path, data, files=None, **headers):
    headers["X-CSRFToken"] = browser.cookies["csrftoken"]
    return browser.post(path, data=data, files=files, headers=headers)


def test_a_site_works_through_the_guides_proxy(site, public):
    server, nginx, browser = public
    assert httpx.get(f"{server.url}/healthz", headers={"Host": "10.1.2.3"}, timeout=60).text == "ok"
    assert httpx.get(f"{server.url}/play/", timeout=60).headers["Location"] == f"{nginx.url}/play/"

    assert "max-age" in browser.get("/play/").headers["Strict-Transport-Security"]
    post(browser, "/play/enrol/", {"nickname": "Ann"}).raise_for_status()
    caller = salted_hmac("tagger address", CALLER, SECRET_KEY, algorithm="sha256").hexdigest()
    assert site.query("select address_hash from game_player") == [(caller,)]
    with connect(
        f"wss://127.0.0.1:{nginx.port}/play/socket/public/",
        ssl=nginx.tls,
        origin=nginx.url,
        additional_headers={"Cookie": f"sessionid={browser.cookies['sessionid']}"},
        proxy=None,
    ) as game:
        game.send('{"type": "ping"}')
        assert "pong" in game.recv(60)

    part = browser.get("/audio/1/", headers={"Range": "bytes=2-9"})
    assert (part.status_code, part.content) == (206, browser.get("/audio/1/").content[2:10])

    album = {"audio": ("album.zip", bytes(4 * 2**20))}
    # nginx may drop a connection whose body was refused, so no later request must share it.
    refused = post(browser, "/admin/catalog/track/add/", {}, files=album, Connection="close")
    assert refused.status_code == 413
    login = post(browser, "/admin/login/", {"username": "admin", "password": server.password})
    assert login.status_code == 302
    assert all(cookie.secure for cookie in browser.cookies.jar)
    upload = post(browser, "/admin/catalog/track/add/", {}, files=album)
    assert upload.headers["Location"].startswith("/admin/jobs/job/")

    nearby = browser.get("/api/v1/nearby/?lat=51.3393&lon=12.3726")
    browser.get("/healthz")  # By now nginx has logged the request before.
    for log in (server.log.read_text(), (nginx.folder / "placemusic.log").read_text()):
        assert nearby.headers["X-Request-ID"] in log
        assert "51.3393" not in log
        assert CALLER not in log
