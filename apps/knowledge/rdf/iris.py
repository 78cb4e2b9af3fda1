"""IRIs are stored as short keys, one for all the ways in which people write the same address."""

import re
from urllib.parse import quote, unquote

DBPEDIA = "http://dbpedia.org/resource/"
WIKIDATA = "http://www.wikidata.org/entity/"

_DBPEDIA_PAGE = re.compile(r"https?://(?:dbpedia\.org/(?:resource|page)|en\.wikipedia\.org/wiki)/")
_WIKIDATA_PAGE = re.compile(r"(?:https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/)?(Q\d+)")
_UNSAFE = re.compile(r'[\x00-\x20"#%<>?\[\\\]^`{|}]')


def key_of(iri: str) -> str:
    """Return "dbr:Vienna" or "wd:Q1741", or else the IRI itself."""
    if iri.startswith(DBPEDIA) and "%" not in iri:
        return "dbr:" + iri[len(DBPEDIA) :]
    if page := _DBPEDIA_PAGE.match(iri):
        return "dbr:" + unquote(iri[page.end() :]).replace(" ", "_")
    if item := _WIKIDATA_PAGE.fullmatch(iri):
        return f"wd:{item[1]}"
    return iri


def iri_of(key: str) -> str:
    if key.startswith("dbr:"):
        return DBPEDIA + _UNSAFE.sub(lambda unsafe: quote(unsafe[0]), key[4:])
    return WIKIDATA + key[3:] if key.startswith("wd:") else key


def namespace_of(key: str) -> str:
    """Within a namespace two keys are two things. Across namespaces they may be one."""
    parts = key.split("/")
    return parts[2] if key.startswith("http") and len(parts) > 2 else key.partition(":")[0]


def title_in(key: str) -> str:
    """Return the name that a key spells out, or nothing if it is only a number."""
    if key.startswith("dbr:"):
        return key[4:].removeprefix("Category:").replace("_", " ")
    ending = unquote(re.split("[/#:]", key.rstrip("/"))[-1])
    return "" if re.search(r"\d", ending) else ending.replace("_", " ")
