"""A web server and its workers that share no folder."""

import subprocess
from contextlib import ExitStack

import httpx

from tests.factories import write_tune
from tests.sites import Site, wait_for


def test_an_upload_is_imported_elsewhere_and_played_here(scaled_site, bucket, tmp_path):
    web = scaled_site
    web.env |= bucket.variables
    elsewhere = Site(tmp_path, **{**web.env, "PLACEMUSIC_DATA_DIR": str(tmp_path / "data")})
    tune = write_tune(tmp_path / "air.aiff", seconds=2)

    with ExitStack() as stack:
        server = stack.enter_context(web.serving("--web-only"))
        worker = subprocess.Popen(elsewhere.command("worker", "imports"), env=elsewhere.env)
        stack.callback(worker.wait, 30)
        stack.callback(worker.terminate)
        curator = stack.enter_context(httpx.Client(base_url=server.url, timeout=60))

        def post(url, files=None, **fields):
            curator.get(url)
            token = {"csrfmiddlewaretoken": curator.cookies["csrftoken"]}
            assert curator.post(url, data=fields | token, files=files).status_code == 302

        post("/admin/login/", username="admin", password=server.password)
        audio = {"audio": (tune.name, tune.read_bytes())}
        post("/admin/catalog/track/add/", audio, licence="CC0")
        wait_for(lambda: web.query("select 1 from jobs_job where status = 'succeeded'"))

        (track_id,) = wait_for(lambda: web.query("select id from catalog_track"))[0]
        address = f"{server.url}/audio/{track_id}/"
        start = httpx.get(address, headers={"Range": "bytes=0-3"}, timeout=60)
        assert (start.status_code, start.content) == (206, b"fLaC")
        web.query("update catalog_track set rights = 'withheld'")
        assert httpx.get(address, timeout=60).status_code == 404

        assert "and 2 files" in elsewhere.run("backup", "site.zip").stderr
        refused = elsewhere.run("restore", "site.zip", "--overwrite", check=False)
        assert "Stop them first" in refused.stderr

    assert web.run("check_data").stdout == "All is well. Files checked: 2.\n"
    for site in (web, elsewhere):
        assert not [path for path in (site.data_dir / "media").rglob("*") if path.is_file()]
