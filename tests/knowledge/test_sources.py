import bz2
import codecs
import gzip
import lzma
import socket

import pytest
import rdflib
from django.core.management import CommandError, call_command

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.knowledge import sources
from apps.knowledge.models import Fact, Source
from apps.knowledge.sources import import_file, remove_source
from apps.knowledge.stored_graph import StoredGraph
from tests.knowledge.conftest import BACH, PREFIXES

pytestmark = pytest.mark.django_db


def serialised(form):
    return rdflib.Graph().parse(data=PREFIXES + BACH).serialize(format=form).encode()


def load(path, content, **options):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    import_file(path, progress := Progress(), **options)
    return progress


def died_in():
    return list(StoredGraph()["dbr:Johann_Sebastian_Bach"]["died in"])


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    ("suffix", "form"), [("nt", "nt"), ("ttl", "turtle"), ("rdf", "xml"), ("jsonld", "json-ld")]
)
def test_the_content_decides_the_compression(tmp_path, suffix, form, pack):
    load(tmp_path / f"g.{suffix}", pack(codecs.BOM_UTF8 + serialised(form)))
    assert died_in() == ["dbr:Leipzig"]


@pytest.mark.parametrize(
    ("name", "form", "pack"),
    [
        ("g.nt.gz", "nt", gzip.compress),
        ("g.nt", "nt", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n").strip()),
        ("g.ttl.bz2", "turtle", bz2.compress),
        ("g.rdf.xz", "xml", lzma.compress),
        ("g.jsonld", "json-ld", bytes),
    ],
)
def test_formats(tmp_path, name, form, pack):
    load(tmp_path / name, pack(serialised(form)))
    assert died_in() == ["dbr:Leipzig"]


@pytest.mark.parametrize(
    "useless",
    [
        "<urn:bach> <http://schema.org/award> <urn:prize> .",
        '<urn:colour> rdfs:label "Colour"@en ; a rdfs:Class .',
    ],
)
def test_rdf_with_no_usable_fact_replaces_nothing(tmp_path, changes, useless):
    load(path := tmp_path / "g.ttl", serialised("turtle"))
    facts = list(Fact.objects.values_list())
    path.write_text(PREFIXES + useless)
    with pytest.raises(CommandError, match=r"no usable fact.*“g\.ttl” keeps its facts"):
        call_command("import_graph", path)
    assert (list(Fact.objects.values_list()), Source.objects.count(), len(changes)) == (facts, 1, 1)


def test_a_source_of_names_alone_can_be_replaced_by_another(state):
    for name in ("Wien", "Vienna"):
        state(f'wd:Q1741 rdfs:label "{name}"@en .')
    assert Fact.objects.get(relation="label").value == "Vienna@en"


def test_the_same_file_again_changes_nothing_and_a_changed_one_replaces(tmp_path, changes):
    load(tmp_path / "g.nt", serialised("nt"))
    facts = list(Fact.objects.values_list())
    assert load(tmp_path / "g.nt", serialised("nt")).counts == {"unchanged": 1}
    assert (list(Fact.objects.values_list()), len(changes)) == (facts, 1)

    load(tmp_path / "g.nt", serialised("nt").replace(b"Leipzig", b"Weimar"))
    assert (died_in(), Fact.objects.count(), len(changes)) == (["dbr:Weimar"], len(facts), 2)


def test_files_that_share_a_name_are_separate_sources(tmp_path):
    load(tmp_path / "a/g.nt", serialised("nt"))
    progress = load(tmp_path / "b/g.nt", serialised("nt").replace(b"Leipzig", b"Weimar"))
    assert died_in() == ["dbr:Leipzig", "dbr:Weimar"]
    assert "--name g.nt" in progress.notes[0]

    remove_source("g.nt")
    assert died_in() == ["dbr:Weimar"]
    assert Fact.objects.count() == Source.objects.get().fact_count


def test_a_broken_line_is_reported_and_the_rest_are_kept(tmp_path):
    progress = load(tmp_path / "g.nt", b"# Bach\n<http://a> <broken\n" + serialised("nt"))
    assert progress.counts["broken lines"] == 1
    assert "g.nt, line 2: " in progress.errors[0]
    assert died_in() == ["dbr:Leipzig"]


@pytest.mark.parametrize(
    "broken",
    [
        ':X rdfs:label "unclosed .',
        ":X dbo:genre <http://unclosed",
        ":X dbo:genre <http://a b> .",
        ":X undeclared:genre :Y ;\n    dbo:deathPlace :Z .",
        "not a statement",
    ],
)
def test_a_broken_turtle_statement_spoils_no_other(tmp_path, broken):
    before = PREFIXES + ':A rdfs:comment """One.\nTwo."""; # A note.\n  dbo:genre :Jazz .\n'
    progress = load(tmp_path / "g.ttl", f"{before}{broken}\n{BACH}\n".encode())
    assert (progress.counts["broken lines"], progress.counts["triples read"]) == (1, 7)
    assert f"g.ttl, line {len(before.splitlines()) + 1}: " in progress.errors[0]
    assert died_in() == ["dbr:Leipzig"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.jsonld", '{"@context": "URL", "@id": "http://a", "name": "A"}'),
        ("g.jsonld", '{"@context": {"@version": 1.1, "@import": "URL"}, "@id": "http://a"}'),
        ("g.rdf", '<!DOCTYPE r [<!ENTITY e SYSTEM "URL">]><r xmlns="http://a/">&e;</r>'),
        ("g.rdf", '<!DOCTYPE r SYSTEM "URL"><r xmlns="http://a/">&e;</r>'),
    ],
    ids=["context", "imported context", "entity", "doctype"],
)
def test_a_file_cannot_make_the_parser_fetch_anything(tmp_path, name, content):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(ExpectedError):
            load(tmp_path / name, content.replace("URL", url).encode())
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.nt", b"name,city\nWartburg,Eisenach\n"),
        ("g.nt", b""),
        ("g.nt", serialised("nt")[:-20]),
        ("g.nt.gz", gzip.compress(serialised("nt"))[:-20]),
        ("g.ttl", serialised("turtle")[:-20]),
        ("g.ttl", (PREFIXES + BACH + "\n:A dbo:genre <http://dbpedia.").encode()),
        ("g.ttl", (PREFIXES + BACH + '\n:A rdfs:comment """One.\n  Two.\n').encode()),
        ("g.rdf", serialised("xml").replace(b"</rdf:RDF>", b"")),
        ("g.jsonld", serialised("json-ld")[:-20]),
        ("g.jsonld", b'{"@context": "context.jsonld", "@id": "http://a", "name": "A"}'),
    ],
    ids=[
        "csv",
        "empty",
        "cut nt",
        "cut gz",
        "cut ttl",
        "cut iri",
        "cut text",
        "cut xml",
        "cut json",
        "outside context",
    ],
)
def test_a_bad_file_changes_nothing(tmp_path, state, changes, monkeypatch, name, content):
    state(BACH, "kept")
    before = list(Fact.objects.values_list()), list(Source.objects.values_list()), len(changes)
    monkeypatch.setattr(sources, "BATCH_SIZE", 2)
    with pytest.raises(ExpectedError, match=rf"{name}, line \d+: \w"):
        load(tmp_path / name, content, name="kept")
    assert before == (
        list(Fact.objects.values_list()),
        list(Source.objects.values_list()),
        len(changes),
    )


def test_a_source_is_unseen_until_it_is_whole(state, monkeypatch):
    from pyoxigraph import RdfFormat, parse

    def triples():
        for triple in parse(serialised("nt").replace(b"Leipzig", b"Weimar"), RdfFormat.N_TRIPLES):
            assert died_in() == ["dbr:Leipzig"]
            yield triple

    state(BACH)
    monkeypatch.setattr(sources, "BATCH_SIZE", 2)
    sources.replace_source("test", triples(), Progress())
    assert died_in() == ["dbr:Weimar"]


def test_wikidata_counts_a_year_zero_and_has_labels_for_all_languages(state):
    state('wd:Q1 wdt:P570 "-0043-03-15T00:00:00Z"; rdfs:label "Cäsar"@de, "Caesar"@mul .')
    assert (StoredGraph()["wd:Q1"].year("died"), StoredGraph()["wd:Q1"].title) == (-44, "Caesar")


def test_the_command_imports_the_good_files_and_fails_with_the_bad(tmp_path):
    (tmp_path / "good.nt").write_bytes(serialised("nt"))
    with pytest.raises(CommandError, match=r"absent\.nt: No such file"):
        call_command("import_graph", tmp_path / "absent.nt", tmp_path / "good.nt")
    assert died_in() == ["dbr:Leipzig"]
