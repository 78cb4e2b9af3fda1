"""One site suffers every fault in turn, and loses nothing. Starting it is most of the cost."""

import resource
from random import Random

import psutil
import pytest

from tests.factories import write_tune
from tests.game.clients import Client, begin_game, pass_round
from tests.journeys.faults import Running
from tests.sites import is_running, wait_for

PLACES = 150  # More than are ranked in one transaction.
WORDS = ["Calm", "Sad", "Bouncy", "Agitated", "Bright", "Tender", "Serene", "Dark"]


@pytest.fixture(params=["embedded", "scaled out"])
def running(request, model_dir):
    if request.param == "embedded":
        site = request.getfixturevalue("site")
    else:
        site = request.getfixturevalue("scaled_site")
        site.env |= request.getfixturevalue("bucket").variables
    site.env |= {f"PLACEMUSIC_GAME_{name}_S": "180" for name in ("ROUND", "LOBBY", "GRACE")}
    with Running(site) as running:
        running.start()
        yield running


def places(seed):
    random = Random(seed)
    rows = (f"Place {n},{n / 10},7,{';'.join(random.sample(WORDS, 4))}\n" for n in range(PLACES))
    return "name,latitude,longitude,tags\n" + "".join(rows)


def tunes(site, seeds):
    return [write_tune(site.folder / f"music/Tune {seed}.wav", seed) for seed in seeds]


def some_places(site, every):
    return [pk for (pk,) in site.query("select id from catalog_place order by id")][::every]


def count(site, rows):
    return site.query(f"select count(*) from {rows}")[0][0]


def test_no_fault_loses_a_write_a_job_or_a_file(running, request):
    site = running.site
    running.import_places(places(seed=0))
    kill_workers_during_analysis_and_training(running)
    kill_a_worker_during_ranking(running)
    kill_the_web_process_during_a_game_and_an_import(running, request)
    kill_a_worker_between_its_rows_and_their_marks(running)
    fill_the_disk_during_an_upload(running)
    running.settle()

    assert (count(site, "catalog_place"), count(site, "catalog_track")) == (PLACES + 1, 9)
    assert count(site, "tagging_prediction where track_id is not null") == 9
    assert (
        site.query(
            "select title, failure from jobs_job where status not in ('succeeded', 'queued')"
        )
        == []
    )
    imports = (
        "select title, count(*) from jobs_job where title like 'Import%' group by 1 order by 1"
    )
    assert site.query(imports) == [("Import an uploaded sheet", 3), ("Import uploaded audio", 2)]
    assert count(site, "recommendations_stalemark") == 0
    stored = {pk: running.music(pk) for pk in some_places(site, every=10)}
    assert any(stored.values())
    # A wish that every track meets has the lists worked out afresh.
    wait_for(lambda: stored == {pk: running.music(pk, max_duration_s=999) for pk in stored})
    assert "All is well" in site.run("check_data").stdout


def kill_workers_during_analysis_and_training(running):
    site, trap = running.site, running.trap
    trap.set('INSERT INTO "tagging_storedanalysis"')
    assert running.upload_audio(tunes(site, range(6))).status_code == 302
    running.wait_until_trapped()
    trap.set('INSERT INTO "tagging_modelversion"')  # The model's file is stored by then.
    trap.kill()
    running.wait_until_trapped()
    trap.kill()
    running.settle()
    tagging = "select status, crashes from jobs_job where title = 'Tag tracks' order by id"
    assert site.query(tagging)[0] == ("succeeded", 2)
    assert count(site, "tagging_modelversion") == 1


def kill_a_worker_during_ranking(running):
    site, trap = running.site, running.trap
    place_ids = some_places(site, every=20)
    before = {pk: running.music(pk) for pk in place_ids}
    with running.reading(place_ids) as seen:
        trap.set('INSERT INTO "recommendations_listing"')  # Rankings are written, not committed.
        running.import_places(places(seed=1))
        running.wait_until_trapped()
        assert {pk: running.music(pk) for pk in place_ids} == before
        trap.kill()
        running.settle()
    after = {pk: running.music(pk) for pk in place_ids}
    assert after != before
    assert all(seen[pk] | {after[pk]} == {before[pk], after[pk]} for pk in place_ids)
    assert count(site, "jobs_job where kind like 'rank%' and crashes = 1") == 1


def kill_the_web_process_during_a_game_and_an_import(running, request):
    site, trap = running.site, running.trap
    # The game gets one track, as cutting a clip from each would take longer than all else here.
    site.query("update catalog_track set rights = 'cleared' where title = 'Tune 0'")
    team = ada, bob = Client(running.web.url, "10.0.0.1"), Client(running.web.url, "10.0.0.2")
    for client in team:
        running.callback(client.close)
    begin_game(ada, bob)
    assert [client.guess("genre", "rock") for client in team] == ["kept", "matched"]
    assert ada.guess("genre", "pop") == "kept"
    trap.set('INSERT INTO "catalog_track"')  # The audio is stored by then.
    assert running.upload_audio(tunes(site, range(6, 9))).status_code == 302
    wait_for(lambda: trap.held)

    workers = running.web.worker_ids()
    running.kill_web()
    if running.is_scaled:  # Its workers live on, and meet these in the middle of the import.
        request.getfixturevalue("redis_server").restart()
        request.getfixturevalue("postgresql").restart()
    else:
        wait_for(lambda: not any(map(is_running, workers)))
    trap.open()
    running.restart_web()

    for client in team:
        client.connect().send("resume")
        assert client.until_phase("playing")["score"] == 1000
    assert [bob.guess("genre", word) for word in ("rock", "pop")] == ["repeated", "matched"]
    assert pass_round(ada, bob)["points"] == 2000
    assert sorted(site.query("select text from game_guess")) == [("pop",)] * 2 + [("rock",)] * 2
    running.settle()


def kill_a_worker_between_its_rows_and_their_marks(running):
    running.trap.set('INSERT INTO "recommendations_stalemark"')
    running.import_places(f"name,tags\nLate,{';'.join(WORDS[:5])}")
    wait_for(lambda: running.trap.held)
    running.trap.kill()
    running.settle()
    assert count(running.site, "recommendations_ranking") == PLACES + 1


def fill_the_disk_during_an_upload(running):
    """The kernel refuses to let any file grow past 16 MB, as it would on a full disk."""
    site, web = running.site, psutil.Process(running.web.process.pid)
    (long := site.folder / "long.wav").write_bytes(bytes(20 * 2**20))
    unlimited = web.rlimit(resource.RLIMIT_FSIZE)
    web.rlimit(resource.RLIMIT_FSIZE, (16 * 2**20, unlimited[1]))
    refusal = running.upload_audio([*tunes(site, [9]), long])
    web.rlimit(resource.RLIMIT_FSIZE, unlimited)
    assert (refusal.status_code, "disk is full" in refusal.text) == (507, True)
    assert list(running.spool.rglob("*.upload*")) == []
    assert list(site.data_dir.glob("media/uploads/*")) == []
