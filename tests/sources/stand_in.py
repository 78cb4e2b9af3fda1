"""Wikidata, DBpedia and Commons on loopback.

Queries run in Oxigraph, a real SPARQL engine. The MediaWiki APIs answer from what a test gives
them, in the shapes of the recorded replies.
"""

import gzip
import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from pyoxigraph import QueryResultsFormat, RdfFormat, Store

WD = "http://www.wikidata.org/entity/"
DBR = "http://dbpedia.org/resource/"
PREFIXES = f"""
@prefix wd: <{WD}> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix psv: <http://www.wikidata.org/prop/statement/value/> .
@prefix wikibase: <http://wikiba.se/ontology#> . @prefix schema: <http://schema.org/> .
@prefix dbr: <{DBR}> . @prefix dbo: <http://dbpedia.org/ontology/> .
@prefix dct: <http://purl.org/dc/terms/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


@cache
def sample_graph(folder):
    store = Store()
    for path in sorted(folder.glob("*.nt.gz")):
        store.bulk_load(gzip.decompress(path.read_bytes()), RdfFormat.N_TRIPLES, lenient=True)
    return store


def claim(value, rank="normal", **extra):
    if isinstance(value, str):
        value = {"entity-type": "item", "id": value}
    return {"rank": rank, "mainsnak": {"datavalue": {"value": value}}, **extra}


def date(time, precision=9):
    return {"time": f"{time}T00:00:00Z", "precision": precision}


def point(latitude, longitude, globe="Q2"):
    return {"latitude": latitude, "longitude": longitude, "globe": WD + globe}


def licence_box(short, attr="", link=""):
    """A licence template, with the classes of Commons:Machine-readable data."""
    fields = {"short": short, "attr": attr, "link": link}
    spans = "".join(
        f'<span class="licensetpl&#95;{name}" style="display:none">{value}</span>'
        for name, value in fields.items()
        if value
    )
    return f'<table class="layouttemplate licensetpl"><tr><td>{spans}</td></tr></table>'


def file_page(*boxes, author="", description="", templates=("PD-self",)):
    rows = (
        f'<tr><td id="fileinfotpl_{name}">{name}</td><td>{value}</td></tr>'
        for name, value in {"desc": description, "aut": author}.items()
    )
    return {
        "text": f"<table>{''.join(rows)}</table>{''.join(boxes)}",
        "templates": [{"ns": 10, "title": f"Template:{name}"} for name in templates],
    }


@dataclass
class Request:
    path: str
    parameters: dict
    headers: dict


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def json_reply(data):
    return Reply(json.dumps(data).encode())


class StandIn:
    def __init__(self, url):
        self.url = url
        self.graphs = {"/wikidata/sparql": Store(), "/dbpedia/sparql": Store()}
        self.entities, self.files, self.pages, self.requests = {}, {}, [], []
        self.parsed, self.moved = {}, {}
        self.tamper = lambda request, reply: reply

    @property
    def settings(self):
        return {
            "CONTACT": "curator@example.org",
            "WIKIDATA_API_URL": f"{self.url}/wikidata/api",
            "WIKIDATA_SPARQL_URL": f"{self.url}/wikidata/sparql",
            "DBPEDIA_SPARQL_URL": f"{self.url}/dbpedia/sparql",
            "COMMONS_API_URL": f"{self.url}/commons/api",
        }

    def state(self, turtle, service="wikidata"):
        self.graphs[f"/{service}/sparql"].load(PREFIXES + turtle, RdfFormat.TURTLE)

    def add_item(self, item_id, name, description="", **claims):
        self.entities[item_id] = {
            "id": item_id,
            "labels": {"en": {"value": name}},
            "descriptions": {"en": {"value": description}} if description else [],
            "claims": {prop: [claim(value)] for prop, value in claims.items()},
        }

    def add_file(self, name, data, licence="CC BY-SA 3.0", artist="A band", page=None, **info):
        number = len(self.pages) + 1
        self.files[f"/files/{number}"] = data
        fields = {"Artist": artist, "LicenseShortName": licence}
        info = {
            "url": f"{self.url}/files/{number}",
            "descriptionurl": f"{self.url}/wiki/{number}",
            "size": len(data),
            "sha1": hashlib.sha1(data).hexdigest(),
            "mime": "application/ogg",
            "duration": 45.0,
            "extmetadata": {key: {"value": value} for key, value in fields.items() if value},
            **info,
        }
        self.parsed[f"File:{name}"] = page or file_page(licence_box(licence), author=artist)
        page = {"pageid": number, "index": number, "title": f"File:{name}", "imageinfo": [info]}
        self.pages.append(page)

    def answer(self, request):
        asked = request.parameters
        if request.path in self.graphs:
            rows = self.graphs[request.path].query(asked["query"])
            return Reply(rows.serialize(format=QueryResultsFormat.JSON))
        if request.path in self.files:
            return Reply(self.files[request.path])
        match asked.get("action"):
            case "wbsearchentities":
                return json_reply({"search": [*self._items_named(asked["search"])]})
            case "wbgetentities":
                entity = self.entities.get(asked["ids"], {"missing": ""})
                return json_reply({"entities": {asked["ids"]: entity}})
            case "parse":
                return json_reply({"parse": self.parsed[asked["page"]]})
            case "query" if "titles" in asked:
                return json_reply({"query": self._files_named(asked["titles"].split("|"))})
            case "query":
                phrase = asked["gsrsearch"].split('"')[1]
                pages = [page for page in self.pages if phrase in page["title"]]
                return json_reply({"query": {"pages": pages}} if pages else {"batchcomplete": True})
        return Reply(status=404)

    def _files_named(self, titles):
        assert len(titles) <= 50
        moves = [
            {"from": title, "to": self.moved[title]} for title in titles if title in self.moved
        ]
        pages = {page["title"]: page for page in self.pages}
        titles = (self.moved.get(title, title) for title in titles)
        found = [pages.get(title, {"ns": 6, "title": title, "missing": True}) for title in titles]
        return {"redirects": moves, "pages": found}

    def _items_named(self, start):
        for item_id, entity in self.entities.items():
            if (label := entity["labels"]["en"]["value"]).startswith(start):
                about = dict(entity["descriptions"]).get("en", {}).get("value", "")
                yield {"id": item_id, "label": label, "description": about}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stand_in, address = self.server.stand_in, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Request(address.path, dict(parse_qsl(body or address.query)), self.headers)
        stand_in.requests.append(request)
        reply = stand_in.tamper(request, stand_in.answer(request))
        self.send_response_only(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # The client hangs up on a reply that is too large.
            self.end_headers()
            self.wfile.write(reply.body)

    def do_POST(self):
        self.do_GET()


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stand_in = StandIn(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.stand_in
        finally:
            server.shutdown()
