"""The channel layer of a site with several web processes.

channels-redis drops the messages of an outage unnoticed, and refuses new sockets during one. Here
sockets of one process talk in memory, and are told whenever they may have missed something.
"""

import asyncio
import logging
import secrets
from collections import deque
from contextlib import suppress
from typing import Any

import msgspec
from channels.exceptions import ChannelFull
from redis import RedisError
from redis.asyncio import Redis

from apps.game.sockets.layer import EVERYONE, InMemoryLayer

logger = logging.getLogger(__name__)

TIMEOUT_S = 5
TRY_AGAIN_AFTER_S = 1
MAX_UNSENT = 10_000


class RedisLayer(InMemoryLayer):
    """Each process has one pub/sub topic, with which its channels' names begin."""

    def __init__(self, url: str) -> None:
        super().__init__()
        self._redis = Redis.from_url(
            url, socket_timeout=TIMEOUT_S, socket_connect_timeout=TIMEOUT_S
        )
        self._topic = f"players.{secrets.token_hex(8)}"
        self._unsent: deque[tuple[str, bytes]] = deque(maxlen=MAX_UNSENT)
        self._has_unsent = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    async def new_channel(self, prefix: str = "") -> str:
        if not self._tasks:
            self._tasks = [asyncio.create_task(work()) for work in (self._listen, self._publish)]
        return f"{self._topic}!{secrets.token_hex(8)}"

    async def send(self, channel: str, message: dict[str, Any]) -> None:
        if (topic := channel.partition("!")[0]) == self._topic:
            await super().send(channel, message)
        else:
            self._unsent.append((topic, msgspec.msgpack.encode((channel, message))))
            self._has_unsent.set()

    async def _publish(self) -> None:
        while await self._has_unsent.wait():
            self._has_unsent.clear()
            sending, self._unsent = self._unsent, deque(maxlen=MAX_UNSENT)
            try:
                async with self._redis.pipeline(transaction=False) as pipeline:
                    for topic, data in sending:
                        pipeline.publish(topic, data)
                    await pipeline.execute()
            except (RedisError, OSError):  # Other processes may be listening all the same.
                sending.extend(self._unsent)
                self._unsent = sending
                self._has_unsent.set()
                await asyncio.sleep(TRY_AGAIN_AFTER_S)

    async def _listen(self) -> None:
        while True:
            try:
                await self._deliver()
            except (RedisError, OSError) as error:
                logger.warning("Redis cannot be used, so games follow the database: %s", error)
            await self.group_send(EVERYONE, {"type": "news.missed"})
            await asyncio.sleep(TRY_AGAIN_AFTER_S)

    async def _deliver(self) -> None:
        async with self._redis.pubsub() as subscription:
            await subscription.subscribe(self._topic)
            while True:
                if (heard := await subscription.get_message(timeout=TIMEOUT_S)) is None:
                    await subscription.ping()
                    heard = await subscription.get_message(timeout=TIMEOUT_S)
                if heard is None:
                    raise TimeoutError("It has gone silent.")
                if heard["type"] == "subscribe":  # Also after the client reconnects by itself.
                    await self.group_send(EVERYONE, {"type": "news.missed"})
                elif heard["type"] == "message":
                    with suppress(ChannelFull):
                        await self.send(*msgspec.msgpack.decode(heard["data"]))
