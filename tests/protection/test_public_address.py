import json
import os
import subprocess
import sys

import pytest

from tests.sites import ROOT

PRINT = (
    "import json; from placemusic.settings import security as s; "
    "print(json.dumps({n: getattr(s, n) for n in dir(s) if n.isupper()}, default=str))"
)


def settings_with(**variables):
    env = os.environ | {f"PLACEMUSIC_{name}": value for name, value in variables.items()}
    done = subprocess.run(
        [sys.executable, "-c", PRINT], cwd=ROOT, env=env, capture_output=True, text=True
    )
    return json.loads(done.stdout) if done.returncode == 0 else done.stderr


def test_with_a_public_address_the_deployment_check_is_clean(site):
    site.env["PLACEMUSIC_PUBLIC_URL"] = "https://music.example.org"
    assert "no issues (0 silenced)" in site.run("check", "--deploy").stdout


def test_the_address_is_spelt_as_a_browser_would_and_adds_to_the_allowed_hosts():
    found = settings_with(PUBLIC_URL="https://Music.example.org:443/", ALLOWED_HOSTS="old.example")
    assert found["PUBLIC_URL"] == "https://music.example.org"
    assert found["ALLOWED_HOSTS"][-2:] == ["old.example", "music.example.org"]


def test_a_plain_http_address_asks_for_no_https():
    found = settings_with(PUBLIC_URL="http://museum.lan:8000", SECRET_KEY="$" + "k" * 50)
    assert (found["SECURE_SSL_REDIRECT"], found["SESSION_COOKIE_SECURE"]) == (False, False)
    assert found["SECRET_KEY"] == "$" + "k" * 50


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PUBLIC_URL", "https://example.org/music"),
        ("SECRET_KEY", "secret"),
        ("LOG_FORMAT", "xml"),
    ],
)
def test_a_faulty_setting_stops_the_start_and_is_named(name, value):
    assert settings_with(**{name: value}).startswith(f"PLACEMUSIC_{name} ")
