import os

from channels.routing import ProtocolTypeRouter
from django.core.wsgi import get_wsgi_application

from apps.core.sendfile import SendfileMiddleware
from placemusic.static_files import StaticFilesMiddleware

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "placemusic.settings")

views = get_wsgi_application()

from apps.core.versioned_cache import may_lag  # noqa: E402  These need Django to be set up.
from apps.game.sockets.routing import sockets  # noqa: E402
from placemusic.lanes import Lanes  # noqa: E402
from placemusic.protection.bodies import AwaitSmallBodies  # noqa: E402

may_lag.set()
pages = StaticFilesMiddleware(AwaitSmallBodies(SendfileMiddleware(Lanes(views))))
application = ProtocolTypeRouter({"http": pages, "websocket": sockets})
