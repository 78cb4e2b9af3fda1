"""`serve`, with its real workers and broker."""

import os
import signal
import stat
from pathlib import Path

import httpx

from tests.sites import Site, wait_for


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    status = Path(f"/proc/{pid}/status")  # Where nobody reaps orphans, a dead one lingers.
    return not (status.exists() and "zombie" in status.read_text())


def test_the_first_start_makes_secrets_and_ctrl_c_stops_everything(tmp_path):
    site = Site(tmp_path)
    with site.serving() as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{server.url}/healthz", timeout=30).status_code == 200
        assert "DEBUG" not in httpx.get(f"{server.url}/nothing").text
        assert httpx.get(f"{server.url}/static/placemusic/site.css").status_code == 200
        assert "already running" in site.run("serve", "--port", "0", check=False).stderr
        workers = server.worker_ids()
    assert (server.process.returncode, len(workers)) == (0, 3)
    assert not any(map(is_running, workers))
    assert "Traceback" not in server.log.read_text()

    key = site.data_dir / "secret_key"
    first_key = key.read_text()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    with site.serving() as again:
        assert (len(server.password), again.password, key.read_text()) == (16, None, first_key)


def test_a_job_outlives_a_killed_worker_and_workers_end_with_a_killed_server(site, tmp_path):
    rows = "".join(f"Place {number},Calm\n" for number in range(1500))
    (tmp_path / "places.csv").write_text(f"name,tags\n{rows}")
    site.run("import_places", "places.csv")
    ranking = "select worker from jobs_job where queue = 'ranking' and status = '{}'"
    with site.serving() as server:
        ((worker,),) = wait_for(lambda: site.query(ranking.format("running")))
        os.kill(int(worker.split(":")[1]), signal.SIGKILL)
        wait_for(lambda: site.query(ranking.format("succeeded")))
        assert site.query("select count(distinct place_id) from recommendations_ranking") == [
            (1500,)
        ]

        workers = server.worker_ids()
        server.process.kill()
        wait_for(lambda: not any(map(is_running, workers)))
