"""The game under load, beside a stock Channels echo consumer, while the auto-tagger runs.

    python -m benchmarks.game_load [--players N] [--seconds N] [--at-once]

A real `serve` plays Emotify's clips to players who download each one, guess every 2 to 4 seconds
and send one guess in ten again. The same players send the same messages to an echo server before
and after or, with --at-once, meanwhile, which suits a machine whose other load comes and goes.
Then every acknowledged guess is looked for in the database, and every score is computed afresh.
"""

import argparse
import asyncio
import gc
import os
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from random import Random

import django
import numpy as np
import psutil
import uvicorn

from benchmarks import game_players
from tests.sites import Site, wait_for

# Not imported from another benchmark: every process that this one spawns would load its libraries.
EMOTIFY = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", "../shared/data")) / "emotify"
GREATEST_RATIO = 4


def serve_echo(listener):
    """Serve Channels' own asynchronous consumer, tuned as `serve` tunes the game."""
    django.setup()
    from channels.generic.websocket import AsyncJsonWebsocketConsumer

    from placemusic.management.commands.serve import SOCKET_OPTIONS, SWITCH_THREADS_EVERY_S

    class Echo(AsyncJsonWebsocketConsumer):
        async def receive_json(self, content):
            await self.send_json(content)

    config = uvicorn.Config(Echo.as_asgi(), lifespan="off", log_level="warning", **SOCKET_OPTIONS)
    config.load()
    gc.freeze()
    sys.setswitchinterval(SWITCH_THREADS_EVERY_S)
    uvicorn.Server(config).run([listener])


@contextmanager
def echo_server():
    from placemusic.management.commands.serve import listen

    with listen("127.0.0.1", 0) as listener:
        process = get_context("spawn").Process(target=serve_echo, args=[listener])
        process.start()
        try:
            yield f"ws://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            process.terminate()
            process.join()


@contextmanager
def tagging_throughout():
    """Have the site analyse every track, again and again. Yield samples of whether it was."""
    from apps.jobs.models import Job, Status
    from apps.tagging.jobs import autotag
    from apps.tagging.models import StoredAnalysis

    jobs = Job.objects.filter(kind=autotag.name)
    is_running, stopping = [], threading.Event()

    def watch():
        while not stopping.wait(0.5):
            is_running.append(jobs.filter(status=Status.RUNNING).exists())
            if not jobs.filter(status=Status.QUEUED).exists():
                StoredAnalysis.objects.all().delete()
                autotag.enqueue()

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        wait_for(lambda: any(is_running))
        is_running.clear()
        yield is_running
    finally:
        stopping.set()
        thread.join()


def set_up(site):
    from apps.game.jobs import restock_clips
    from apps.game.models import Lobby
    from apps.jobs.progress import Progress
    from apps.jobs.runner import run_here

    site.run("import_tracks", EMOTIFY.resolve() / "audio", "--cleared")
    site.run("fetch_models")
    Lobby.objects.create(name="Load", slug=game_players.LOBBY, has_stand_ins=False)
    run_here(restock_clips, Progress())


def audit(players):
    """Compare what the players were told with what the database holds. Return the faults."""
    from apps.game.models import Game, Guess

    acknowledged = Counter(guess for player in players for guess in player.acknowledged)
    fields = ["round__game", "round__number", "player__nickname", "category", "text"]
    stored = Counter(Guess.objects.values_list(*fields))
    worth = {key: points for player in players for key, points in player.worth.items()}
    scores = defaultdict(int)
    said = Counter((game, number, category, text) for game, number, _, category, text in stored)
    for (game, number, category, _), times in said.items():
        scores[game] += worth[game, number][category] * (times == 2)
    games = dict(Game.objects.values_list("pk", "score"))
    print(
        f"{len(games)} games, {len(worth)} rounds, {acknowledged.total()} guesses kept,"
        f" {sum(times == 2 for times in said.values())} matches,"
        f" {sum(player.resent for player in players)} guesses sent twice"
    )
    return {
        "unanswered": sum(len(player.waiting) for player in players),
        "lost": (acknowledged - stored).total(),
        "kept twice or unacknowledged": (stored - acknowledged).total()
        + acknowledged.total()
        - len(acknowledged),
        "wrong scores": sum(scores[game] != score for game, score in games.items()),
    }


async def measure(players, echo_url, options):
    """Return the game's latencies and the echo's."""
    if options.at_once:
        return await game_players.play_beside_echo(players, echo_url, options.seconds)
    before = await game_players.echo(players, echo_url, options.seconds / 2)
    game = await game_players.play(players, options.seconds)
    return game, before + await game_players.echo(players, echo_url, options.seconds / 2)


def report(title, latencies_s):
    p50, p95, p99 = np.percentile(latencies_s, [50, 95, 99]) * 1000
    print(f"{title:14}{len(latencies_s):8} replies{p50:8.2f}{p95:8.2f}{p99:8.2f}", flush=True)
    return p95


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=60, help="measured, for each server")
    parser.add_argument("--at-once", action="store_true", help="load both servers together")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="placemusic-game-") as folder:
        site = Site(Path(folder))
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="placemusic.settings")
        django.setup()
        set_up(site)
        with (
            site.serving() as server,
            echo_server() as echo_url,
            # Apart from the process that keeps time.
            ProcessPoolExecutor(2, get_context("spawn")) as downloads,
        ):
            players = game_players.enrol(server.url, options.players, downloads, Random(0))
            gc.freeze()
            with tagging_throughout() as is_tagging:
                started, web = time.monotonic(), psutil.Process(server.process.pid)
                before_s = sum(web.cpu_times()[:2])
                game, echo = asyncio.run(measure(players, echo_url, options))
            print(
                f"{options.players} players; the auto-tagger ran for {np.mean(is_tagging):.0%}"
                f" of {time.monotonic() - started:.0f} s; load average {os.getloadavg()[0]:.1f}"
            )
            cores = (sum(web.cpu_times()[:2]) - before_s) / options.seconds
            print(
                f"The web process used {cores:.2f} cores and {web.memory_info().rss / 2**20:.0f} MB"
            )
            faults = audit(players)
        faults["server errors"] = server.log.read_text().count("Traceback")
        if faults["server errors"]:
            print(server.log.read_text(), file=sys.stderr)

    print(", ".join(f"{name}: {count}" for name, count in faults.items()))
    print(f"{'ms':>30}{'p50':>8}{'p95':>8}{'p99':>8}")
    ratio = report("game", game) / report("echo", echo)
    print(f"The game's p95 is {ratio:.2f} times the echo's; the aim is at most {GREATEST_RATIO}.")
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
