"""From an empty data folder to recommendations, with the wheel installed outside the checkout."""

import csv
import subprocess
import sys

import httpx

from tests.sites import ROOT, Site


def install_wheel(folder):
    def python(*arguments):
        subprocess.run([sys.executable, "-m", *arguments], check=True, capture_output=True)

    python("build", "--wheel", "--no-isolation", "--outdir", folder / "dist", ROOT)
    (wheel,) = (folder / "dist").iterdir()
    python("pip", "install", "--no-deps", "--no-index", "--target", folder / "installed", wheel)
    return Site(folder, [folder / "installed/bin/placemusic"], PYTHONPATH=str(folder / "installed"))


def test_real_places_get_fitting_music(tmp_path, sample_data, model_dir):
    site = install_wheel(tmp_path)
    site.run("import_places", sample_data / "places/landmarks.csv")
    site.run("import_tracks", sample_data / "emotify/tracks.csv", "--cleared")
    site.run("import_tags", sample_data / "emotify/votes.csv")
    site.run("import_graph", *sample_data.glob("dbpedia/*.gz"))
    site.run("autotag")
    site.run("rank")

    def composers(place, *arguments):
        return [result["musicians"][0] for result in site.recommend(place, *arguments)]

    assert "Johann Sebastian Bach" in composers("St. Thomas Church")[:3]
    assert composers("St. Thomas Church", "--method=knowledge")[0] == "Johann Sebastian Bach"
    for place, city in [("St Mark's Basilica", "Venice"), ("Mirabell Palace", "Salzburg")]:
        assert city in site.recommend(place, "--method=knowledge")[0]["reasons"][0]

    files = {
        int(t["id"]): t["file"]
        for t in csv.DictReader(site.run("export_tracks").stdout.splitlines())
    }
    with (sample_data / "emotify/labels.csv").open() as labels:
        bouncy = {row["file"] for row in csv.DictReader(labels) if float(row["Bouncy"]) >= 0.3}
    memorial = site.recommend("Memorial to the Murdered Jews of Europe")
    assert len(memorial) == 10
    assert not bouncy & {files[result["track_id"]] for result in memorial}

    with site.serving() as server:
        for path in ["/tag/", "/static/placemusic/site.css", "/api/v1/docs/"]:
            assert httpx.get(server.url + path, timeout=30).status_code == 200
