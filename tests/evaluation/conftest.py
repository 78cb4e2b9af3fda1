import gc

import pytest
from django.core.management import call_command

from apps.jobs.progress import Progress
from apps.knowledge.sources import import_file
from tests.factories import make_place, make_track, predict

BACH = "Johann Sebastian Bach"
FACTS = f"""
@prefix o: <http://dbpedia.org/ontology/> . @prefix : <http://dbpedia.org/resource/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Leipzig a o:City ; rdfs:label "Leipzig"@en .
:Bach a o:MusicalArtist ; rdfs:label "{BACH}"@en ; o:deathPlace :Leipzig .
"""


@pytest.fixture(autouse=True)
def quick_collections():
    """statsmodels collects all garbage at each Holm correction, which would be most of the time."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def catalogue(db, tmp_path):
    """For the church, `tag` and `auto_tag` choose Hymn. For the club they choose Riff."""
    (tmp_path / "facts.ttl").write_text(FACTS)
    import_file(tmp_path / "facts.ttl", Progress())
    predict(make_track("Air", BACH, tags="Tender", genre="Classical"), "Tender Warm Open")
    predict(make_track("Fugue", BACH, tags="Strong", genre="Classical"), "Strong Cold Ancient")
    predict(make_track("Hymn", "Choir", tags="Calm", genre="Folk"), "Calm Spiritual Serene")
    predict(make_track("Riff", "Band", tags="Heavy", genre="Rock"), "Heavy Dark Energetic")
    make_place("Church", city="Leipzig", tags="Calm Spiritual", description="Old & <tall>")
    make_place("Club", city="Leipzig", tags="Heavy Dark")
    call_command("rank", "--all")
