"""A player's socket. It checks each message, hands it to the table, and reports back."""

import asyncio
import logging
import time
from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec
from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import QueryDict
from django.utils.translation import gettext_lazy
from redis import RedisError

from apps.core import languages
from apps.core.exceptions import ExpectedError
from apps.core.throttles import hash_address
from apps.game import matchmaking, players, store
from apps.game.sockets import guards, messages
from apps.game.sockets.guards import Close
from apps.game.sockets.table import Table, random
from apps.game.sockets.threads import look_up, write
from apps.game.store import Copy

logger = logging.getLogger(__name__)

# A channel layer may lose a message, so a socket that has heard nothing for so long looks it up.
LOOK_UP_AFTER_S = 3

open_sockets: Counter[str] = Counter()  # By address hash.


class PlayerConsumer(AsyncWebsocketConsumer):
    table: Table | None = None
    alarm: asyncio.TimerHandle | None = None
    address_hash = ""
    is_closing = False

    def __init__(self) -> None:
        super().__init__()
        self.turn = asyncio.Lock()

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        except RedisError as error:  # From asking for a channel, before the handshake.
            logger.warning("Redis cannot be used, so a game follows the database: %s", error)
            self.channel_layer_alias = "local"
            await super().__call__(*arguments)
        finally:
            self.is_closing = True
            self.cancel_alarm()
            open_sockets[self.address_hash] -= 1
            if open_sockets[self.address_hash] <= 0:
                del open_sockets[self.address_hash]

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Handle one message or alarm at a time.

        Channels' own method would first queue behind every other socket, to tidy a database
        connection that this consumer never uses.
        """
        async with self.turn:
            if not self.is_closing or message["type"] == "websocket.disconnect":
                await getattr(self, message["type"].replace(".", "_"))(message)

    async def connect(self) -> None:
        self.address_hash = hash_address((self.scope.get("client") or [""])[0])
        open_sockets[self.address_hash] += 1
        is_crowded = open_sockets[self.address_hash] > guards.MAX_SOCKETS_PER_ADDRESS
        if is_crowded or not guards.is_same_origin(dict(self.scope["headers"])):
            return await self.close()
        slug = self.scope["url_route"]["kwargs"]["slug"]
        if (admitted := await look_up(players.admit, self.scope["session"], slug)) is None:
            return await self.close()
        self.player_id, self.lobby_id = admitted
        asked_for = QueryDict(self.scope["query_string"]).get(languages.PARAMETER, "")
        self.language = languages.match(asked_for) or languages.ENGLISH
        self.allowance = guards.Allowance(time.monotonic())
        return await self.accept()

    async def close(self, code: int | None = None, reason: str | None = None) -> None:
        self.is_closing = True
        await super().close(code, reason)

    async def disconnect(self, code: int) -> None:
        self.is_closing = True
        if self.table:
            await self.table.drop()
            await self.table.tell_others()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.allowance.spend(time.monotonic()):
            return await self.close(Close.TOO_FAST)
        if len(text_data or bytes_data or "") > messages.MAX_MESSAGE_LENGTH:
            return await self.close(Close.TOO_LARGE)
        try:
            message = messages.decoder.decode(text_data or "")
        except (msgspec.DecodeError, RecursionError):
            return await self.close(Close.MALFORMED)
        try:
            await self.handle(message)
        except ExpectedError as error:
            with languages.override(self.language):
                reason = str(error)
            await self.say(type="refusal", reason=reason)
        return None

    async def handle(self, message: messages.Message) -> None:
        who = self.player_id, self.lobby_id
        match message, self.table:
            case messages.Ping(), _:
                await self.say(type="pong")
            case messages.Play(), _:
                now = time.time()
                await self.sit(await write(matchmaking.join, *who, self.address_hash, now, random))
            case messages.Resume(), _:
                await self.sit(await look_up(matchmaking.latest_game, *who))
            case _, None:
                await self.sit(None)
            case messages.Guess() as guess, Table() as table:
                await self.settle(reply={"id": guess.id, "verdict": await table.guess(guess)})
            case messages.Ready(serial), Table() as table:
                await table.be_ready(serial)
                await self.settle()
            case messages.Pass(serial), Table() as table:
                await table.ask_to_pass(serial)
                await self.settle()
            case messages.Leave(), Table() as table:
                await table.leave()
                await self.settle()

    async def sit(self, copy: Copy | None) -> None:
        if copy is None:
            raise ExpectedError(gettext_lazy("There is no game to go on with."))
        self.table = Table(
            copy, self.player_id, self.language, self.channel_name, self.channel_layer
        )
        await self.table.attend()
        await self.table.check_rights()
        await self.settle()

    async def game_changed(self, event: dict[str, Any]) -> None:
        await self.catch_up(Copy(*event["copy"]))

    async def game_quiet(self, event: dict[str, Any]) -> None:
        if self.table and self.table.is_in_play:
            # Among the look-ups it could wait for a clip to be cut, and the next guess with it.
            await self.catch_up(await write(store.load, self.table.copy.game_id))
            if await self.table.has_new_rulings():
                await self.report()
            self.set_alarm()

    async def catch_up(self, copy: Copy) -> None:
        if (table := self.table) and table.is_in_play and table.copy.is_behind(copy):
            await table.learn(copy)
            await self.report()

    async def game_due(self, event: dict[str, Any]) -> None:
        if self.table:
            await self.table.tick()
            await self.settle()

    async def settle(self, **extra: Any) -> None:
        """Report this socket's own move, and do the chores that it leaves."""
        await self.report(**extra)
        while self.table and self.table.has_chore and not self.is_closing:
            await self.table.do_chore()
            await self.report()

    async def report(self, **extra: Any) -> None:
        assert self.table is not None
        self.cancel_alarm()
        if self.table.is_superseded:
            await self.close(Close.SUPERSEDED)
        else:
            await self.say(type="state", **await self.table.snapshot(), **extra)
        await self.table.tell_others()
        self.set_alarm()

    def set_alarm(self) -> None:
        self.cancel_alarm()
        if self.table and self.table.is_in_play:
            sleep_s = self.table.sleep_s()
            event = "game.quiet" if sleep_s > LOOK_UP_AFTER_S else "game.due"
            loop = asyncio.get_running_loop()
            self.alarm = loop.call_later(min(sleep_s, LOOK_UP_AFTER_S), self.ring, event)

    def ring(self, event: str) -> None:
        self.ringing = asyncio.create_task(self.wake(event))

    async def wake(self, event: str) -> None:
        """The clock does not go through the channel layer, which may be down."""
        try:
            await self.dispatch({"type": event})
        except Exception:
            logger.exception("A game could not go on, so its player must reconnect.")
            with suppress(OSError):
                await self.close(Close.SERVER_ERROR)

    def cancel_alarm(self) -> None:
        if self.alarm:
            self.alarm.cancel()

    async def say(self, **message: Any) -> None:
        # The player may have gone while their move was being saved. Their partner is still told.
        with suppress(OSError):
            await self.send(msgspec.json.encode(message).decode())
