"""Weight spreading over a directed acyclic network."""

from collections.abc import Iterable
from graphlib import TopologicalSorter


def spread(start: str, edges: Iterable[tuple[str, str, float]]) -> dict[str, tuple[float, str]]:
    """Return the weight that reaches each node from `start`, and the node that it came by.

        reach(start) = 1,  reach(v) = max over edges (u, v, w) of reach(u) * w

    Nodes are visited in topological order. Being in Austria directly and through Vienna is one
    fact, so the stronger route counts and not their sum. Raises `graphlib.CycleError` on a cycle.
    """
    incoming: dict[str, dict[str, float]] = {}
    for origin, end, weight in edges:
        origins = incoming.setdefault(end, {})
        origins[origin] = max(weight, origins.get(origin, 0))
    reached = {start: (1.0, "")}
    for node in TopologicalSorter(incoming).static_order():
        routes = [
            (reached[origin][0] * weight, origin)
            for origin, weight in incoming.get(node, {}).items()
            if origin in reached
        ]
        if routes:
            reached[node] = max(routes)
    return reached
