from collections import defaultdict

import pytest
import schemathesis
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from apps.catalog.models import Musician, Picture, Place, Track
from apps.guides.jobs import update_bundles
from tests.api.clients import client_with_key, make_key, post
from tests.factories import make_place, run_jobs, write_tune
from tests.guides.factories import make_walk
from tests.search.evidence import describe

pytestmark = pytest.mark.django_db

EXAMPLES = 12  # For each operation, of valid requests and of invalid ones.
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def test_the_schema_has_no_warnings_and_its_docs_are_public(client, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")
    assert b"recommendations" in client.get("/api/v1/schema/").content
    assert "https://" not in client.get("/api/v1/docs/").text


@pytest.fixture
def real(church, tmp_path):
    """Values that exist, without which made-up requests would get little but 400 and 404."""
    Picture.objects.create(place=church, image=ContentFile(b"A picture", "a.png"), credit="CC0")
    make_place("Nowhere")
    air, *others = [describe(track, genre="pop") for track in Track.objects.all()]
    Track.objects.filter(pk__in=[track.pk for track in others]).update(rights="withheld")
    walk = make_walk(church, Place.objects.create(name="Mill", latitude=51.34, longitude=12.37))
    bundle = post(client_with_key(), "bundles/", walk_id=walk.pk).json()
    run_jobs(update_bundles)
    bundle = client_with_key().get(bundle["url"]).json()
    assert bundle["status"] == "ready", bundle["reason"]
    ids = {"places": church.pk, "tracks": air.pk, "walks": walk.pk, "bundles": bundle["id"]}
    body = {"place_id": church.pk, "track_id": air.pk, "walk_id": walk.pk, "tags": ["Calm"]}
    return {
        "id": ids | {"musicians": Musician.objects.first().pk},
        "query": {"tags": "calm", "genres": "classical", "exclude": "0", "page": 1, "version": 1},
        "body": body | {"stops": [{"place_id": church.pk}], "country": "DE", "iri": "Q1"},
        "audio": write_tune(tmp_path / "new.wav", seed=1, seconds=0.3).read_bytes(),
    }


def test_made_up_requests_find_no_crash_and_no_mismatch(real):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/?format=json", get_wsgi_application())
    headers = {"Authorization": f"Api-Key {make_key('--scopes', 'feedback,write')}"}
    statuses = defaultdict(set)

    def ground(case):
        if "id" in case.path_parameters:
            case.path_parameters["id"] = real["id"][case.path.split("/")[3]]
        for sent, known in [(case.query, real["query"]), (case.body, real["body"])]:
            if isinstance(sent, dict):
                sent.update({name: known[name] for name in known.keys() & sent.keys()})
        if isinstance(case.body, dict):
            case.body.pop("is_published", None)
            if "bundles" in case.path:
                case.body = {"walk_id": real["id"]["walks"]}
            if "audio" in case.body:
                case.body["audio"] = real["audio"]

    def try_out(operation, mode):
        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode), st.booleans())
        def run(case, is_as_made):
            if not is_as_made:
                ground(case)
            response = case.call_and_validate(headers=headers, checks=CHECKS)
            statuses[operation.label].add(response.status_code)

        run()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in sorted(operations, key=lambda operation: operation.method.lower() != "get"):
        try_out(operation, schemathesis.GenerationMode.POSITIVE)
        if operation.query or operation.body:
            try_out(operation, schemathesis.GenerationMode.NEGATIVE)
    assert {label: seen for label, seen in statuses.items() if min(seen) > 299} == {}
