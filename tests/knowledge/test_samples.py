"""Results on the real graphs."""

import csv

import pytest

from apps.jobs.progress import Progress
from apps.knowledge.graph.musicians import span_of
from apps.knowledge.models import Link
from apps.knowledge.related_musicians import related_musicians
from apps.knowledge.sources import import_file
from apps.knowledge.stored_graph import StoredGraph
from tests.factories import make_place, make_track
from tests.knowledge.conftest import relate


@pytest.mark.once
@pytest.mark.slow
def test_dbpedia(db, sample_data):
    for path in (sample_data / "dbpedia").glob("*.gz"):
        import_file(path, Progress())

    graph = StoredGraph()
    for place, city, years in [
        ("Secession_Building,_Vienna", "Vienna", (1890, 1910)),
        ("Palais_Garnier", "Paris", (1852, 1880)),
        ("Royal_Liver_Building", "Liverpool", None),
        ("Ryman_Auditorium", "Nashville", None),
    ]:
        found = related_musicians(f"http://dbpedia.org/resource/{place}", 5)
        assert [city in musician.paths[0].sentence for musician in found] == [True] * 5
        for span in [span_of(graph[musician.key]) for musician in found] if years else []:
            assert span.first_year <= years[1]
            assert span.last_year >= years[0]

    with (sample_data / "emotify/tracks.csv").open(encoding="utf-8") as file:
        credits = {(row["composer"], row["artist"], row["genre"]) for row in csv.DictReader(file)}
    for number, (composer, artist, genre) in enumerate(credits):
        make_track(str(number), composer, artist, genre=genre)
    for name, city, country, year, style, reason in [
        ("St. Thomas Church", "Leipzig", "DE", 1496, "Gothic", "Sebastian Bach died in Leipzig"),
        ("St Mark's Basilica", "Venice", "IT", 1094, "Byzantine", " in Venice"),
        ("Mirabell Palace", "Salzburg", "AT", 1727, "Baroque", " in Salzburg"),
    ]:
        best, *_ = relate(
            make_place(name, city=city, country=country, year=year, style=style)
        ).values()
        assert best[0].endswith(reason)
    namesakes = Link.objects.filter(name__in=["Solace", "Zilla", "Saros", "The Rapture"])
    assert [link.outcome for link in namesakes] == ["review"] * 4


def test_wikidata(db, sample_data):
    import_file(sample_data / "wikidata/wikidata.nt.gz", Progress())
    found = related_musicians("http://www.wikidata.org/entity/Q46242", 10)
    assert "Wolfgang Amadeus Mozart" in [musician.name for musician in found]
