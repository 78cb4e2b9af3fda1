from tests.sites import Site

TOUCH_BROKER = "from placemusic.celery import prune_broker; prune_broker()"


def test_all_state_stays_in_a_data_folder_of_any_name(tmp_path):
    data_dir = tmp_path / "my site #1 %41?"
    site = Site(tmp_path)
    site.env["PLACEMUSIC_DATA_DIR"] = str(data_dir)
    site.run("shell", "--command", TOUCH_BROKER)
    assert list(tmp_path.iterdir()) == [data_dir]
    assert (data_dir / "broker.sqlite3").exists()
