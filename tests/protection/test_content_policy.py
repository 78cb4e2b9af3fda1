import re

import pytest

from placemusic.protection.content_policy import tile_sources
from tests.sites import ROOT


def policy_of(response):
    parts = (part.split() for part in response["Content-Security-Policy"].split(";"))
    return {directive: sources for directive, *sources in parts}


@pytest.mark.django_db
@pytest.mark.parametrize("path", ["/play/", "/tag/", "/tracks/", "/no/such/page/"])
def test_a_public_page_loads_nothing_foreign_but_tiles(client, settings, path):
    settings.MAP_TILE_URL = "https://tiles.example/{z}/{x}/{y}.png?key=secret"
    policy = policy_of(client.get(path))
    assert policy.pop("img-src") == ["'self'", "data:", "https://tiles.example"]
    assert {source for sources in policy.values() for source in sources} == {"'self'", "'none'"}


@pytest.mark.parametrize("path", ["/admin/", "/api/v1/docs/"])
def test_no_page_may_run_an_inline_script(admin_client, path):
    assert "'unsafe-inline'" not in policy_of(admin_client.get(path))["script-src"]


@pytest.mark.parametrize(
    ("url", "sources"),
    [
        ("", []),
        ("/tiles/{z}/{x}/{y}.png", []),
        ("http://tiles.lan:8080/{z}/{x}/{y}", ["http://tiles.lan:8080"]),
        ("https://{s}.tile.example/{z}/{x}/{y}", ["https://*.tile.example"]),
        ("//maps-{s}x.tile.example/{z}/{x}/{y}", ["*.tile.example"]),
    ],
)
def test_the_tile_host_is_read_from_its_address(url, sources):
    assert tile_sources(url) == sources


def test_no_template_has_an_inline_script_or_handler():
    inline = re.compile(r'<script(?![^>]*(?:src=|json"))|\son[a-z]+="|href="javascript:')
    templates = [*ROOT.glob("apps/**/*.html"), *ROOT.glob("placemusic/**/*.html")]
    assert [path.name for path in templates if inline.search(path.read_text())] == []
