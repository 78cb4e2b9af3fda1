"""Every example in docs/developers/walks.md, taken from the page and run against a real server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from apps.catalog.models import Track
from apps.guides.jobs import update_bundles
from apps.guides.models import Bundle
from tests.api.clients import make_key
from tests.factories import run_jobs
from tests.guides.factories import make_tracks, make_walk, place_at
from tests.sites import ROOT

MANUAL = (ROOT / "docs/developers/walks.md").read_text()


def outline(value):
    """Return JSON's members and their kinds, without the values, which depend on the catalogue."""
    if isinstance(value, dict):
        return {name: outline(member) for name, member in value.items()}
    return [outline(first) for first in value[:1]] if isinstance(value, list) else type(value)


def test_every_example_works_and_every_answer_is_as_shown(served, tmp_path):
    church = place_at((51.3393, 12.3725), "St. Thomas Church", city="Leipzig", country="DE")
    hall = place_at((51.3378, 12.3806), "Gewandhaus", "Bright", city="Leipzig", country="DE")
    for tags in ("Calm", "Bright"):
        make_tracks(6, tags, composer="Bach", genre="Classical")
    Track.objects.update(duration_s=150, loudness_lufs=-15)
    walk = make_walk(church, hall)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    variables = {"API": f"{served}/api/v1", "KEY": make_key(), "PATH": path}

    output = ""
    for language, example in re.findall(r"^```(\w*)\n(.*?)^```", MANUAL, re.M | re.S):
        if language == "json":
            assert outline(json.loads(example)) == outline(json.loads(output))
            continue
        ours = {
            "walks/1/": f"walks/{walk.pk}/",
            "bundles/1/": f"bundles/{Bundle.objects.values_list('pk', flat=True).first()}/",
            '"place_id": 1}': f'"place_id": {church.pk}}}',
            '"place_id": 2,': f'"place_id": {hall.pk},',
            "curl ": "curl --fail ",
        }
        for theirs in ours:
            example = example.replace(theirs, ours[theirs])
        command = ["sh", "-ec", example]
        output = subprocess.check_output(command, env=variables, cwd=tmp_path, text=True)
        run_jobs(update_bundles)

    assert "manifest.json: OK" in output
    manifest = json.loads((tmp_path / "bundle/manifest.json").read_text())
    assert [name for name in [*manifest, *manifest["places"][0]] if f"`{name}`" not in MANUAL] == []
    assert (tmp_path / "walk.m3u").read_text().count("#EXTINF") > 5
    assert len(json.loads((tmp_path / "walk.geojson").read_text())["features"]) == 3
