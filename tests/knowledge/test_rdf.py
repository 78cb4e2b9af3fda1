import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import NamedNode

from apps.knowledge.rdf import abstracts
from apps.knowledge.rdf.iris import iri_of, key_of
from apps.knowledge.rdf.years import parse_year


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("-0038", -38),
        ("1870-01-01T00:00:00+02:00", 1870),
        ("1756-1-27", 1756),
        ("1870+02:00", 1870),
        ("27 January 1756", 1756),
        ("27-01-1756", 1756),
        ("c. 1700", 1700),
        ("1496-1520", 1496),
        ("44 BC", -44),
        ("--01-27", None),
        ("19th century", None),
        ("99999", None),
    ],
)
def test_years(text, year):
    assert parse_year(text) == year


@given(st.integers(-9999, 2200), st.sampled_from(["", "-01-27", "-1-2", "-12-31T00:00:00Z"]))
def test_any_written_year_reads_back(year, rest):
    assert parse_year(f"{'-' * (year < 0)}{abs(year):04}{rest}") == year


@given(st.text())
def test_any_text_gives_a_plausible_year_or_none(text):
    assert (parse_year(text) or 0) <= 2200


@given(st.text(st.sampled_from("aé_%\"?#,('\\`2"), min_size=1))
def test_a_key_survives_as_a_valid_iri(title):
    assert key_of(NamedNode(iri_of(f"dbr:{title}")).value) == f"dbr:{title}"


def test_addresses_copied_from_a_browser_are_understood():
    assert key_of("https://dbpedia.org/page/Casa_Batll%C3%B3") == "dbr:Casa_Batlló"
    assert key_of("https://www.wikidata.org/wiki/Q90") == "wd:Q90"


@pytest.mark.parametrize(
    ("abstract", "kind", "genres"),
    [
        ("A (1685) was a composer of the Baroque period.", "musician", ["baroque", "classical"]),
        ("B was a poet whose verses a Romantic composer set.", "non-musician", []),
        ("C is a jazz pianist. He admires Baroque music.", "musician", ["jazz"]),
    ],
)
def test_an_abstract_counts_only_for_what_it_says_of_its_subject(abstract, kind, genres):
    definition = abstracts.definition_in(abstract)
    assert (abstracts.kind_in(definition), list(abstracts.genres_in(definition))) == (kind, genres)


def test_the_mathematics_imports_no_django():
    modules = ["spreading.graph_search", "matchers.musicians", "rdf.facts", "rdf.files"]
    code = "".join(f"import apps.knowledge.{module};" for module in modules)
    subprocess.run(
        [sys.executable, "-c", code + "import sys; assert 'django' not in sys.modules"], check=True
    )
