"""A line on a candidate, for the curator who must choose among several."""

from apps.knowledge.graph.atlas import Atlas
from apps.knowledge.graph.musicians import genres_of, span_of
from apps.knowledge.rdf.vocabulary import TIES


def describe(atlas: Atlas, key: str) -> str:
    entity = atlas.graph[key]
    if areas := [atlas.area(area).name for tie in TIES for area in entity[tie]]:
        span = span_of(entity)
        parts = [span.shown if span else "", *areas[:3]]
    else:
        parts = atlas.graph.types([key])[:2] + [step.area.name for step in atlas.ascend([key])][:4]
    parts += genres_of(atlas.graph, entity)[:4]
    return f"({', '.join(dict.fromkeys(filter(None, parts))) or 'nothing more is known'})"
