import os

from a2wsgi import WSGIMiddleware
from django.core.wsgi import get_wsgi_application

from apps.catalog.sendfile import SendfileMiddleware

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "placemusic.settings")

application = SendfileMiddleware(WSGIMiddleware(get_wsgi_application()))  # type: ignore[arg-type]
