import os

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter
from django.core.wsgi import get_wsgi_application

from apps.catalog.sendfile import SendfileMiddleware

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "placemusic.settings")

views = WSGIMiddleware(get_wsgi_application())  # type: ignore[arg-type]

from apps.game.sockets.routing import sockets  # noqa: E402  These need Django to be set up.
from placemusic.protection.bodies import AwaitSmallBodies  # noqa: E402

pages = AwaitSmallBodies(SendfileMiddleware(views))  # type: ignore[arg-type]
application = ProtocolTypeRouter({"http": pages, "websocket": sockets})
