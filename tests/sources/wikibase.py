"""Wikidata's action API over a graph, for the stand-in to serve.

The shapes and limits are those of Wikibase's GetEntities and SearchEntities, of CirrusSearch's
haswbstatement, and of GeoData's geosearch.
"""

import re
from collections import defaultdict
from urllib.parse import unquote

from pyoxigraph import Literal, RdfFormat, parse

from apps.catalog.geo import distance_m
from apps.core.names import fold
from tests.sources.stand_in import PREFIXES, WD, json_reply

MOST_IDS, LONGEST_QUERY = 50, 300


class Wikibase:
    def __init__(self, stand_in):
        self.entities, self.redirects = defaultdict(_blank), {}
        self.names = defaultdict(dict)  # By first word, then by item and text: type and language.
        self.most_per_reply, self.most_per_page = MOST_IDS, 500
        others = stand_in.answer
        stand_in.answer = lambda request: (
            json_reply(self.answer(request.parameters))
            if request.path == "/wikidata/api"
            else others(request)
        )

    def state(self, turtle):
        skos = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> ."
        self.load(parse(PREFIXES + skos + turtle, RdfFormat.TURTLE))

    def load(self, triples):
        for triple in triples:
            item, value = _ending(triple.subject.value), triple.object
            entity, predicate = self.entities[item], _ending(triple.predicate.value)
            if predicate == "sitelinks":
                entity["sitelinks"] = {f"{n}wiki": {"title": item} for n in range(int(value.value))}
            elif predicate in ("label", "altLabel"):
                term = {"language": value.language, "value": value.value}
                if predicate == "label":
                    entity["labels"][value.language] = term
                else:
                    entity["aliases"].setdefault(value.language, []).append(term)
                kind = "label" if predicate == "label" else "alias"
                match = {"type": kind, "language": value.language, "text": value.value}
                self.names[fold(value.value)[:3]][item, fold(value.value)] = match
            else:
                snak = {"snaktype": "value", "property": predicate, "datavalue": _datavalue(value)}
                claim = {"mainsnak": snak, "type": "statement", "rank": "normal"}
                entity["claims"].setdefault(predicate, []).append(claim)

    def answer(self, asked):
        match asked["action"], asked.get("list"):
            case "wbgetentities", _:
                return self._get(asked["ids"].split("|"), asked["languages"].split("|"))
            case "wbsearchentities", _:
                return self._named(asked["search"], int(asked["limit"]))
            case "query", "search":
                return self._search(asked["srsearch"], int(asked.get("sroffset", 0)))
            case "query", "geosearch":
                centre = [float(part) for part in asked["gscoord"].split("|")]
                return self._around(centre, int(asked["gsradius"]), int(asked["gslimit"]))
        return _error("badvalue")

    def _get(self, ids, languages):
        if len(ids) > MOST_IDS:
            return _error("toomanyvalues")
        if not all(re.fullmatch(r"Q[1-9]\d{0,9}", one) for one in ids):
            return _error("no-such-entity")
        entities = {}
        for asked in ids[: self.most_per_reply]:
            if (item := self.redirects.get(asked, asked)) not in self.entities:
                entities[asked] = {"id": asked, "missing": ""}
                continue
            entity = {"type": "item", "id": item, **self.entities[item]}
            for part in ("labels", "aliases"):
                entity[part] = {
                    code: one for code, one in entity[part].items() if code in languages
                }
            if item != asked:
                entity["redirects"] = {"from": asked, "to": item}
            entities[asked] = entity
        return {"entities": entities, "success": 1}

    def _named(self, text, limit):
        start, hits = fold(text), {}
        found = [key for key in self.names.get(start[:3], ()) if key[1].startswith(start)]
        found.sort(key=lambda key: (key[1] != start, -len(self.entities[key[0]]["sitelinks"])))
        for item, name in found:
            match = self.names[start[:3]][item, name]
            label = self.entities[item]["labels"].get("en", {}).get("value", match["text"])
            hits.setdefault(item, {"id": item, "title": item, "label": label, "match": match})
        more = {"search-continue": limit} if len(hits) > limit else {}
        return {"searchinfo": {"search": text}, "search": [*hits.values()][:limit], **more}

    def _search(self, query, offset):
        if len(query) > LONGEST_QUERY:
            return _error("cirrussearch-query-too-long")
        wanted = defaultdict(set)
        for statement in query.removeprefix("haswbstatement:").split("|"):
            prop, value = statement.split("=")
            wanted[prop].add(value)
        hits = [
            {"ns": 0, "title": item}
            for prop, values in wanted.items()
            for item, value in self._values(prop)
            if (value if isinstance(value, str) else value["id"]) in values
        ]
        end = offset + self.most_per_page
        more = {"continue": {"sroffset": end, "continue": "-||"}} if end < len(hits) else {}
        found = {"searchinfo": {"totalhits": len(hits)}, "search": hits[offset:end]}
        return {"batchcomplete": True, **more, "query": found}

    def _around(self, centre, radius_m, limit):
        away = (
            (distance_m(*centre, point["latitude"], point["longitude"]), item)
            for item, point in self._values("P625")
        )
        hits = [{"ns": 0, "title": item, "dist": m} for m, item in sorted(away) if m <= radius_m]
        return {"batchcomplete": True, "query": {"geosearch": hits[:limit]}}

    def _values(self, prop):
        for item, entity in self.entities.items():
            for claim in entity["claims"].get(prop, ()):
                yield item, claim["mainsnak"]["datavalue"]["value"]


def _blank():
    return {"labels": {}, "aliases": {}, "claims": {}, "sitelinks": {}}


def _ending(iri):
    return re.split("[/#]", iri)[-1]


def _error(code):
    return {"error": {"code": code, "info": code}}


def _datavalue(term):
    text = term.value
    if text.startswith(WD):
        return {"type": "wikibase-entityid", "value": {"entity-type": "item", "id": _ending(text)}}
    if not isinstance(term, Literal):
        return {"type": "string", "value": unquote(_ending(text))}
    if point := re.fullmatch(r"Point\((\S+) (\S+)\)", text):
        value = {"latitude": float(point[2]), "longitude": float(point[1]), "globe": f"{WD}Q2"}
        return {"type": "globecoordinate", "value": value}
    if _ending(term.datatype.value) in ("gYear", "integer"):
        time = f"{int(text):+05}-00-00T00:00:00Z"
        return {"type": "time", "value": {"time": time, "precision": 9}}
    return {"type": "string", "value": text}
