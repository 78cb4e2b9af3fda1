"""Every example in docs/developers/quickstart.md, run against a real server."""

import json
import re
import shlex
import subprocess

from apps.catalog.models import Track
from tests.api.clients import make_key
from tests.factories import write_tune
from tests.sites import ROOT

GUIDE = (ROOT / "docs/developers/quickstart.md").read_text()
EXAMPLES = re.findall(r"^```(\w*)\n(.*?)^```", GUIDE, re.M | re.S)


def outline(value):
    """Return JSON's members and their kinds, without the values, which depend on the catalogue."""
    if isinstance(value, dict):
        return {name: outline(member) for name, member in value.items()}
    if isinstance(value, list):
        return [outline(value[0])]
    return type(value)


def test_every_request_works_and_every_answer_is_as_shown(served, church, tmp_path):
    write_tune(tmp_path / "song.mp3", seed=1, seconds=1)
    ours = {
        "http://127.0.0.1:8000": served,
        "places/1/": f"places/{church.pk}/",
        '"place_id": 1': f'"place_id": {church.pk}',
        "tracks/21/": f"tracks/{Track.objects.first().pk}/",
        '"track_id": 21': f'"track_id": {Track.objects.first().pk}',
    }
    variables, answers = {}, []
    for language, example in EXAMPLES:
        assert language in ("sh", "json", "js")
        if language == "json":
            shown = json.loads(example)
            assert outline(shown) == outline(answers[-1])
            if "code" in shown:  # This request was meant to fail.
                assert answers.pop() == shown
        elif language == "sh":
            for theirs in ours:
                example = example.replace(theirs, ours[theirs])
            for line in example.replace("\\\n", "").splitlines():
                if made := re.fullmatch(r"(\w+)=\$\(python manage.py create_api_key (.*)\)", line):
                    name, *options = shlex.split(made[2])
                    variables[made[1]] = make_key(*options, name=name)
                elif assigned := re.fullmatch(r"(\w+)=(\S+)", line):
                    variables[assigned[1]] = assigned[2]
                else:
                    run = subprocess.run(
                        line, shell=True, env=variables, cwd=tmp_path, capture_output=True
                    )
                    answers.append(json.loads(run.stdout))
    assert len(answers) > 10
    for answer in answers:
        assert "code" not in answer
        assert answer.get("results") != [] != answer.get("features")


def test_a_page_of_another_origin_plays_music_and_the_docs_page_works(
    served, church, settings, request
):
    key, origin = make_key(), served.replace("127.0.0.1", "localhost")
    settings.CORS_ALLOWED_ORIGINS = [origin]
    (script,) = [example for language, example in EXAMPLES if language == "js"]
    page = request.getfixturevalue("page")  # Its event loop bars the ORM from this thread.

    page.goto(f"{origin}/healthz")
    page.click("body")
    for latitude, expected in [(51.339, f"{church.name}: “Air” by Bach"), (0, "No place is")]:
        arguments = [f"{served}/api/v1", key, {"latitude": latitude, "longitude": 12.373}]
        assert page.evaluate(f"all => ({script})(...all)", arguments).startswith(expected)

    page.goto(f"{served}/api/v1/docs/")
    page.get_by_text("/api/v1/nearby/").click()
    page.get_by_text("radius_m").wait_for()
