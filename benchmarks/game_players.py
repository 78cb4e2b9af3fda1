"""Simulated players for `benchmarks.game_load`. They speak the protocol that a browser does."""

import asyncio
import json
import time
from contextlib import suppress
from itertools import count
from random import Random
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import httpx
from websockets.asyncio.client import connect

from apps.game.categories import Category

LOBBY = "load"
PAUSE_S = (2, 4)
REVEAL_S = (1, 4)
RESENT_SHARE = 0.1
WORDS = [f"word {number}" for number in range(6)]  # So few that most rounds have a match.
# Players arrive over one round, as they would. Otherwise every round would end at one moment.
GAME_ARRIVALS_S = 30
ECHO_ARRIVALS_S = 5
LAST_REPLY_S = 30


def download(url, headers):
    request = Request(url, headers=headers)
    # The game may have ended meanwhile.
    with suppress(HTTPError), build_opener(ProxyHandler({})).open(request, timeout=60) as response:
        response.read()


class Player:
    def __init__(self, url, nickname, headers, downloads, random):
        self.url, self.nickname, self.headers = url, nickname, headers
        self.downloads, self.random = downloads, random
        self.ids = count()
        self.waiting = {}  # By id: when a guess was sent, and what it was.
        self.acknowledged = []
        self.worth = {}
        self.resent = 0

    async def visit(self, url, arrivals_s, seconds, *, is_game):
        """Arrive, guess until the time is up, and return the latencies once all had arrived."""
        self.measured_from = time.perf_counter() + arrivals_s
        self.latencies_s, self.is_game, self.state = [], is_game, {}
        self.is_leaving = False
        await asyncio.sleep(self.random.uniform(0, arrivals_s))
        options = {"additional_headers": self.headers, "origin": self.url, "proxy": None}
        async with (
            connect(url, **options, ping_interval=None, open_timeout=60) as self.socket,
            asyncio.TaskGroup() as self.tasks,
        ):
            self.tasks.create_task(self.listen())
            if is_game:
                await self.send(type="play")
            await self.guess_until(self.measured_from + seconds)
            await self.leave()

        return self.latencies_s

    async def guess_until(self, end):
        while time.perf_counter() + (pause_s := self.random.uniform(*PAUSE_S)) < end:
            await asyncio.sleep(pause_s)
            if self.is_game and self.state.get("phase") != "playing":
                continue
            word = self.random.choice(list(Category)), self.random.choice(WORDS)
            current = self.state.get("round") or {"serial": 0, "number": 0}
            guess = self.state.get("game"), current["number"], self.nickname, *word
            await self.guess(current["serial"], guess)
            if self.random.random() < RESENT_SHARE:
                await asyncio.sleep(0.2)
                await self.guess(current["serial"], guess)
                self.resent += self.is_game
        await asyncio.sleep(end - time.perf_counter())

    async def guess(self, serial, guess):
        number = next(self.ids)
        self.waiting[number] = time.perf_counter(), guess
        await self.send(type="guess", id=number, serial=serial, category=guess[3], text=guess[4])

    async def leave(self):
        self.is_leaving = True
        await asyncio.sleep(self.random.uniform(1, 3))
        if self.is_game:
            await self.send(type="leave")
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_REPLY_S):
                while self.waiting or self.state.get("phase", "over") != "over":
                    await asyncio.sleep(0.2)
        await self.socket.close()

    async def listen(self):
        async for text in self.socket:
            heard_at, message = time.perf_counter(), json.loads(text)
            if reply := message.get("reply") if self.is_game else message:
                sent_at, guess = self.waiting.pop(reply["id"])
                if sent_at >= self.measured_from:
                    self.latencies_s.append(heard_at - sent_at)
                if reply.get("verdict") in {"kept", "matched"}:
                    self.acknowledged.append(guess)
            if message["type"] == "state":
                await self.follow(message)

    async def follow(self, state):
        before, self.state = self.state, state
        current = state.get("round")
        if current and (state["game"], current["number"]) not in self.worth:
            self.worth[state["game"], current["number"]] = current["worth"]
            self.tasks.create_task(self.get_ready(state["game"], current["serial"]))
        elif state["phase"] == "over" != before.get("phase") and not self.is_leaving:
            await self.send(type="play")

    async def get_ready(self, game, serial):
        clip = f"{self.url}/play/clips/{game}/{serial}/"
        loop = asyncio.get_running_loop()
        await loop.run_in_executor(self.downloads, download, clip, self.headers)
        await asyncio.sleep(self.random.uniform(*REVEAL_S))
        if not self.is_leaving:
            await self.send(type="ready", serial=serial)

    async def send(self, **message):
        await self.socket.send(json.dumps(message))


def enrol(url, how_many, downloads, random):
    """Return guests at an address each, which the server takes from a proxy on loopback."""
    players = []
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as http:
        http.get("/play/")
        token = http.cookies["csrftoken"]
        for number in range(how_many):
            address = {"X-Forwarded-For": f"10.0.{number // 250}.{number % 250 + 1}"}
            form = {"nickname": f"player {number}", "csrfmiddlewaretoken": token}
            http.post("/play/enrol/", data=form, headers=address).raise_for_status()
            headers = address | {"Cookie": f"sessionid={http.cookies.pop('sessionid')}"}
            players.append(
                Player(url, form["nickname"], headers, downloads, Random(random.random()))
            )
    return players


async def echo(players, url, seconds):
    return await _together(p.visit(url, ECHO_ARRIVALS_S, seconds, is_game=False) for p in players)


async def play(players, seconds):
    url = f"{players[0].url.replace('http', 'ws')}/play/socket/{LOBBY}/"
    return await _together(p.visit(url, GAME_ARRIVALS_S, seconds, is_game=True) for p in players)


async def play_beside_echo(players, echo_url, seconds):
    """Return the game's latencies, and those of a twin of each player on the echo server."""
    twins = [Player(p.url, p.nickname, p.headers, None, Random(p.random.random())) for p in players]
    echoes = (twin.visit(echo_url, GAME_ARRIVALS_S, seconds, is_game=False) for twin in twins)
    return await asyncio.gather(play(players, seconds), _together(echoes))


async def _together(visits):
    return [latency_s for latencies_s in await asyncio.gather(*visits) for latency_s in latencies_s]
