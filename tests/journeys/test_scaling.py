"""Several web processes, on PostgreSQL and Redis."""

import os
import signal
import time
from contextlib import closing

import httpx

from tests.factories import write_tune
from tests.game.clients import Client, begin_game, begin_round, pass_round
from tests.sites import is_running, wait_for


def test_web_processes_share_games_and_limits_and_outlast_their_services(
    scaled_site, redis_server, postgresql
):
    site = scaled_site
    site.env |= {f"PLACEMUSIC_GAME_{name}_S": "180" for name in ("ROUND", "LOBBY", "GRACE")}
    write_tune(site.folder / "music/Tune.wav")
    site.run("import_tracks", "music", "--cleared")
    key = site.run("create_api_key", "app", "--rate=3").stdout.strip()

    def statuses(*servers):
        wait_for(lambda: time.time() % 60 < 55)  # A limit starts afresh each minute.
        headers = {"Authorization": f"Api-Key {key}"}
        asked = (httpx.get(f"{s.url}/api/v1/tags/", headers=headers, timeout=60) for s in servers)
        return [answer.status_code for answer in asked]

    with (
        site.serving("--web-only") as one,
        site.serving("--web-only", "--processes=2") as other,
        closing(Client(one.url, "10.0.0.1")) as ada,
        closing(Client(other.url, "10.0.0.2")) as bob,
    ):
        assert (bool(one.password), other.password) == (True, None)
        begin_game(ada, bob)
        assert (ada.guess("genre", "rock"), bob.guess("genre", "rock")) == ("kept", "matched")
        ada.until(lambda message: message["score"] == 1000)
        assert statuses(one, other, one, other) == [200, 200, 200, 429]

        redis_server.stop()
        assert (bob.guess("genre", "pop"), ada.guess("genre", "pop")) == ("kept", "matched")
        bob.until(lambda message: message["score"] == 2000)
        ada.connect().send("resume")
        assert ada.until_phase("playing")["score"] == 2000
        assert statuses(one, one, one, one) == [200, 200, 200, 429]
        redis_server.start()

        postgresql.stop()
        answer = httpx.get(f"{one.url}/tag/", timeout=60)
        postgresql.start()
        assert (answer.status_code, "cannot reach its database" in answer.text) == (503, True)
        for client in (ada, bob):  # Either socket may have met the outage, and closed.
            client.connect().send("resume")
            client.until_phase("playing")
        assert pass_round(ada, bob)["points"] == 2000
        begin_round(ada, bob)

        processes = other.worker_ids()
        for pid in processes:
            os.kill(pid, signal.SIGKILL)
        wait_for(lambda: not any(map(is_running, processes)))
        assert httpx.get(f"{other.url}/play/", timeout=90).status_code == 200
        processes = other.worker_ids()
    assert (len(processes), any(map(is_running, processes))) == (2, False)
    assert site.query("select distinct status from jobs_job where queue != ''") == [("queued",)]


def test_several_processes_need_redis(site):
    assert "PLACEMUSIC_REDIS_URL" in site.run("serve", "--processes=2", check=False).stderr
