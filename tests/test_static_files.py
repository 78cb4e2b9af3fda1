import asyncio

import httpx
import pytest
from starlette.responses import Response

from placemusic.static_files import StaticFilesMiddleware

SCRIPT = "/static/drf_spectacular_sidecar/swagger-ui-dist/swagger-ui-bundle.js"
VIEWS_STATUS = 418


@pytest.fixture(scope="module")
def ask():
    transport = httpx.ASGITransport(StaticFilesMiddleware(Response(status_code=VIEWS_STATUS)))
    client = httpx.AsyncClient(transport=transport, base_url="http://localhost")
    return lambda *request, **options: asyncio.run(client.request(*request, **options))


def test_a_static_file_is_sent_without_the_views(ask):
    script = ask("GET", SCRIPT)
    assert (script.status_code, len(script.content) > 1_000_000) == (200, True)
    assert script.headers["Content-Type"].startswith("text/javascript")
    assert script.headers["X-Content-Type-Options"] == "nosniff"
    assert ask("GET", SCRIPT, headers={"If-None-Match": script.headers["ETag"]}).status_code == 304


@pytest.mark.parametrize(
    ("method", "path"),
    [("POST", SCRIPT), ("GET", "/static/placemusic/"), ("GET", "/static/%2e%2e/asgi.py")],
)
def test_anything_else_is_left_to_the_views(ask, method, path):
    assert ask(method, path).status_code == VIEWS_STATUS
