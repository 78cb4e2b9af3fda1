import os

from channels.routing import ProtocolTypeRouter
from django.core.wsgi import get_wsgi_application

from apps.core.sendfile import SendfileMiddleware
from apps.recommendations.reloader import may_lag
from placemusic.threaded import ThreadedViews

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "placemusic.settings")

views = ThreadedViews(get_wsgi_application())
may_lag.set()

from apps.game.sockets.routing import sockets  # noqa: E402  These need Django to be set up.
from placemusic.protection.bodies import AwaitSmallBodies  # noqa: E402

pages = AwaitSmallBodies(SendfileMiddleware(views))
application = ProtocolTypeRouter({"http": pages, "websocket": sockets})
