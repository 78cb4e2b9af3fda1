"""From an empty data folder to recommendations, with the wheel installed outside the checkout."""

import csv
import json
import shutil
import subprocess
import sys

import httpx
import pytest

from tests.sites import ROOT, Site

MOZART = "Wolfgang Amadeus Mozart"


def install_wheel(folder):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True)

    python("build", "--wheel", "--no-isolation", "--outdir", folder / "dist", ROOT)
    (wheel,) = (folder / "dist").iterdir()
    python("pip", "install", "--no-deps", "--no-index", "--target", folder / "installed", wheel)
    return Site(folder, [folder / "installed/bin/placemusic"], PYTHONPATH=str(folder / "installed"))


@pytest.fixture(scope="module")
def analysed(tmp_path_factory, sample_data, model_dir):
    site = install_wheel(tmp_path_factory.mktemp("analysed"))
    site.run("import_tracks", sample_data / "emotify/tracks.csv", "--cleared")
    site.run("autotag")
    return site


@pytest.fixture
def site(analysed, tmp_path):
    """A site of its own, with Emotify's tracks analysed and no votes."""
    shutil.copytree(analysed.data_dir, tmp_path / "data")
    return Site(tmp_path, analysed.program, PYTHONPATH=analysed.env["PYTHONPATH"])


def latest_lists(site):
    query = (
        "SELECT name, latest_ids FROM recommendations_listing JOIN catalog_place ON id = place_id"
    )
    return {name: json.loads(track_ids) for name, track_ids in site.query(query)}


@pytest.mark.slow
def test_real_places_get_fitting_music(site, sample_data):
    site.run("import_places", sample_data / "places/landmarks.csv")
    site.run("import_tags", sample_data / "emotify/votes.csv")
    site.run("import_graph", *sample_data.glob("dbpedia/*.gz"))
    site.run("autotag")
    site.run("rank")

    def composers(place, *arguments):
        return [result["musicians"][0] for result in site.recommend(place, *arguments)]

    assert composers("St. Thomas Church")[0] == "Johann Sebastian Bach"
    assert composers("St. Thomas Church", "--method=knowledge")[0] == "Johann Sebastian Bach"
    for place, city in [("St Mark's Basilica", "Venice"), ("Mirabell Palace", "Salzburg")]:
        assert city in site.recommend(place, "--method=knowledge")[0]["reasons"][0]

    files = {
        int(t["id"]): t["file"]
        for t in csv.DictReader(site.run("export_tracks").stdout.splitlines())
    }
    with (sample_data / "emotify/labels.csv").open() as labels:
        bouncy = {row["file"] for row in csv.DictReader(labels) if float(row["Bouncy"]) >= 0.3}
    memorial = "Memorial to the Murdered Jews of Europe"
    assert site.recommend(memorial) == []  # Until a curator approves what is proposed.
    assert len(proposed := latest_lists(site)[memorial]) == 10
    assert not bouncy & {files[track_id] for track_id in proposed}

    with site.serving() as server:
        for path in ["/tag/", "/static/placemusic/site.css", "/api/v1/docs/"]:
            assert httpx.get(server.url + path, timeout=30).status_code == 200


def test_mozart_opens_his_birthplace_and_not_the_whole_city(site, sample_data):
    site.run("import_places", sample_data / "places/salzburg-de.csv")
    site.run("autotag")

    def check_birthplace():
        first = site.recommend("Mozarts Geburtshaus")[0]
        assert first["musicians"][0] == MOZART
        assert first["reasons"][0] == f"This place bears the name of {MOZART}."

    check_birthplace()
    site.run("import_graph", *sample_data.glob("dbpedia/*.gz"), *sample_data.glob("wikidata/*.gz"))
    check_birthplace()
    assert "Salzburg" in site.recommend("Rockhouse", "--method=knowledge")[0]["reasons"][0]
    for place in ("Rockhouse", "Red Bull Arena"):
        assert MOZART not in {result["musicians"][0] for result in site.recommend(place)}

    assert len({track_ids[0] for track_ids in latest_lists(site).values() if track_ids}) >= 20
