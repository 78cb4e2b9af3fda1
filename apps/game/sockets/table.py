"""One socket's hold on a game: its copy of the state, its moves, and its share of the chores.

Sockets know each other only by channel name, so the two may be in different processes.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import TypeVar

from channels.exceptions import ChannelFull
from channels.layers import BaseChannelLayer
from redis import RedisError

from apps.core import languages
from apps.game import dealer, store
from apps.game.engine import flow, points
from apps.game.engine.snapshots import Snapshot, snapshot
from apps.game.engine.state import Phase, State
from apps.game.glossary import recent_glossary
from apps.game.readings import Glossary
from apps.game.sockets import messages
from apps.game.sockets.threads import look_up, write
from apps.game.store import Copy

T = TypeVar("T")

# Both sockets watch the clock. The second waits this long, to act only if the first did not.
SECOND_SEAT_LAG_S = 0.3
TAKE_OVER_CHORE_AFTER_S = 3
SEND_TIMEOUT_S = 1

random = Random()


class Table:
    def __init__(
        self, copy: Copy, player_id: int, language: str, channel: str, layer: BaseChannelLayer
    ) -> None:
        self.copy, self.language, self.channel, self.layer = copy, language, channel, layer
        self.seat = copy.state.seat_of(player_id)
        self._shown_with: Glossary | None = None
        self._attribution = 0, ""  # Of the round with this serial, in the player's language.
        self._told_version = 0
        self._also_tell: set[str] = set()

    @property
    def state(self) -> State:
        return self.copy.state

    @property
    def is_in_play(self) -> bool:
        return self.state.phase != Phase.OVER and self.state.seats[self.seat].is_human

    @property
    def is_superseded(self) -> bool:
        """Has the player opened the game in another tab?"""
        return self.is_in_play and self.state.seats[self.seat].channel != self.channel

    async def snapshot(self) -> Snapshot:
        self._shown_with = await _glossary()
        shown = snapshot(self.state, self.seat, time.time(), self._shown_with)
        finished = self.state.last_round
        if finished and shown.get("reveal") and self.language != languages.ENGLISH:
            if self._attribution[0] != finished.serial:
                text = await look_up(dealer.attribution, finished.deal, self.language)
                self._attribution = finished.serial, text
            shown["reveal"]["attribution"] = self._attribution[1]
        return {"game": self.copy.game_id, **shown}

    async def has_new_rulings(self) -> bool:
        """Have curators changed blocks or synonyms since the last snapshot?"""
        return await _glossary() is not self._shown_with

    async def attend(self) -> None:
        self._also_tell.add(self.state.seats[self.seat].channel)
        await self._move(lambda state: flow.attend(state, self.seat, self.channel, time.time()))

    async def be_ready(self, serial: int) -> None:
        await self._move(lambda state: flow.be_ready(state, self.seat, serial))

    async def guess(self, message: messages.Guess) -> points.Verdict:
        now = time.time()  # A word that arrives in time counts, even if the database is busy.
        glossary = await _glossary()
        return await self._move(
            lambda state: points.guess(
                state,
                self.seat,
                serial=message.serial,
                category=message.category,
                text=message.text,
                glossary=glossary,
                now=now,
            )
        )

    async def ask_to_pass(self, serial: int) -> None:
        await self._move(lambda state: flow.ask_to_pass(state, self.seat, serial, time.time()))

    async def leave(self) -> None:
        await self._move(lambda state: flow.leave(state, self.seat, time.time()))

    async def drop(self) -> None:
        await self._move(lambda state: flow.drop(state, self.seat, self.channel, time.time()))

    async def tick(self) -> None:
        await self._move(lambda state: flow.tick(state, time.time()))

    async def learn(self, copy: Copy) -> None:
        """Take in a move that another socket made, and answer it if it was a roll call."""
        self.copy, self._told_version = copy, copy.version
        if self.is_in_play and self.state.seats[self.seat].away_at is not None:
            await self._move(lambda state: None)

    async def tell_others(self) -> None:
        if self.copy.version <= self._told_version:
            return
        copy = self.copy
        news = {"type": "game.changed", "copy": (copy.game_id, copy.version, copy.document)}
        channels = {seat.channel for seat in self.state.seats} | self._also_tell
        self._told_version, self._also_tell = self.copy.version, set()
        for channel in channels - {self.channel, ""}:
            # The move is saved. A socket that misses the news finds it in the database.
            with suppress(ChannelFull, RedisError, TimeoutError):
                async with asyncio.timeout(SEND_TIMEOUT_S):
                    await self.layer.send(channel, news)

    @property
    def has_chore(self) -> bool:
        """Does the game wait for something that only the server can do?"""
        state = self.state
        waits = state.phase == Phase.DEALING or flow.needs_script(state) or flow.can_start(state)
        return waits and self.is_in_play

    async def do_chore(self) -> None:
        seen = self.state
        if seen.round is None:
            dealt = await look_up(dealer.deal, seen, random)
            await self._move(lambda state: flow.deal(state, seen.deals + 1, dealt, time.time()))
        elif flow.needs_script(seen):
            partner, script = await look_up(dealer.script, seen, await _glossary(), random)
            await self._move(lambda state: flow.give_script(state, seen.deals, partner, script))
        else:
            is_cleared = await look_up(dealer.may_be_played, seen.round.deal)
            proceed = flow.start if is_cleared else flow.take_back
            await self._move(lambda state: proceed(state, seen.deals, time.time()))

    async def check_rights(self) -> None:
        """Replace a clip that was withdrawn after it was dealt, which no browser could load."""
        seen = self.state
        if seen.round and not await look_up(dealer.may_be_played, seen.round.deal):
            await self._move(lambda state: flow.take_back(state, seen.deals, time.time()))

    def sleep_s(self) -> float:
        """Return how long nothing needs doing, unless a message comes."""
        lag_s = SECOND_SEAT_LAG_S if self.seat and len(self.state.humans) > 1 else 0
        sleep_s = max(flow.due_at(self.state) - time.time(), 0) + lag_s
        return min(sleep_s, TAKE_OVER_CHORE_AFTER_S) if self.has_chore else sleep_s

    async def _move(self, move: Callable[[State], T]) -> T:
        def while_here(state: State) -> T:
            flow.confirm(state, self.seat, self.channel)
            return move(state)

        while True:
            changed, result = store.rehearse(self.copy, while_here)
            if changed is self.copy or await write(store.save, self.copy, changed):
                self.copy = changed
                return result
            self.copy = await write(store.load, self.copy.game_id)


async def _glossary() -> Glossary:
    # Among the look-ups it could wait for a clip to be cut, and a guess with it.
    return recent_glossary.if_fresh() or await write(recent_glossary.get)
