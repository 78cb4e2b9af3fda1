"""Scripts and styles, sent by the event loop so that a slow download holds no view's thread."""

import os
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

# Their names hold no version, so a browser must soon ask again after an upgrade.
HEADERS = {"Cache-Control": "max-age=60, public", "X-Content-Type-Options": "nosniff"}


class StaticFilesMiddleware:
    """Serves what Django's finders list at start-up, so there is no `collectstatic` to forget."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.files = StaticFiles()
        self.paths: dict[str, str] = {}
        for finder in get_finders():
            for name, storage in finder.list([]):
                url = settings.STATIC_URL + name.replace(os.sep, "/")
                self.paths.setdefault(url, storage.path(name))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (scope["method"] in ("GET", "HEAD") and (path := self.paths.get(scope["path"]))):
            return await self.app(scope, receive, send)
        response = self.files.file_response(path, Path(path).stat(), scope)
        response.headers.update(HEADERS)
        return await response(scope, receive, send)
