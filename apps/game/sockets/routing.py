from channels.routing import URLRouter
from channels.sessions import SessionMiddlewareStack
from django.urls import path, re_path
from starlette.websockets import WebSocketClose

from apps.game.sockets.consumers import PlayerConsumer

sockets = SessionMiddlewareStack(
    URLRouter(
        [
            path("play/socket/<slug:slug>/", PlayerConsumer.as_asgi()),
            re_path("", WebSocketClose()),  # type: ignore[arg-type]
        ]
    )
)
