"""`serve`, with its real workers and broker."""

import stat

import httpx

from tests.sites import Site, is_running


def test_the_first_start_makes_secrets_and_ctrl_c_stops_everything(tmp_path):
    site = Site(tmp_path)
    with site.serving() as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert httpx.get(f"{server.url}/healthz", timeout=30).status_code == 200
        assert "DEBUG" not in httpx.get(f"{server.url}/nothing", timeout=60).text
        assert httpx.get(f"{server.url}/static/placemusic/site.css", timeout=60).status_code == 200
        assert "already running" in site.run("serve", "--port", "0", check=False).stderr
        workers = server.worker_ids()
    assert (server.process.returncode, len(workers)) == (0, 4)
    assert not any(map(is_running, workers))
    assert "Traceback" not in server.log.read_text()

    key = site.data_dir / "secret_key"
    first_key = key.read_text()
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    with site.serving() as again:
        assert (len(server.password), again.password, key.read_text()) == (16, None, first_key)
