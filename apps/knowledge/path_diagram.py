"""Laying out the paths from a place to its top musicians, left to right."""

from typing import NamedTuple

from apps.knowledge.graph.atlas import Level
from apps.knowledge.spreading.paths import Path, route_to
from apps.knowledge.spreading.scores import Scored

BOX_WIDTH, BOX_HEIGHT, BOX_LETTERS = 176, 32, 26
ROW = 34
PLACE_X, NODE_X, LABEL_X, MUSICIAN_X = 1, 310, 560, 740


class Box(NamedTuple):
    x: int
    y: int
    name: str
    kind: str

    @property
    def text(self) -> str:
        return _cut(self.name, BOX_LETTERS)


class Line(NamedTuple):
    """A curve that ends level, with its label above that part and its source below."""

    curve: str
    x: int
    y: int
    label: str
    source: str
    title: str
    kind: str


class Diagram(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    lines: list[Line]
    box_width: int = BOX_WIDTH
    box_height: int = BOX_HEIGHT


def draw(scored: Scored, top: list[tuple[str, list[Path]]]) -> Diagram:
    """Each path has a row of its own, so labels never collide. Coordinates are left middles."""
    boxes, lines = [], []
    rows: dict[str, list[tuple[int, Path]]] = {}
    y = ROW // 2 + 4
    for name, paths in top:
        ys = [y + ROW * row for row in range(len(paths))]
        middle = (ys[0] + ys[-1]) // 2
        boxes.append(Box(MUSICIAN_X, middle, name, "musician"))
        for row_y, path in zip(ys, paths, strict=True):
            rows.setdefault(path.node_name, []).append((row_y, path))
            curve = f"M{MUSICIAN_X - 30} {row_y}{_bend(MUSICIAN_X - 30, row_y, MUSICIAN_X, middle)}"
            lines.append(Line(curve, 0, 0, "", "", path.sentence, _kind(path)))
        y = ys[-1] + ROW + 12

    height = max(y - ROW // 2, len(rows) * (ROW + 12))
    boxes.append(Box(PLACE_X, height // 2, scored.place.name, "place"))
    by_height = sorted(rows.values(), key=lambda ends: sum(y for y, _ in ends) / len(ends))
    for position, ends in enumerate(by_height):
        node_y, first = height * (2 * position + 1) // (2 * len(rows)), ends[0][1]
        boxes.append(Box(NODE_X, node_y, first.node_name, _kind(first)))
        label, source = _first_leg(scored, first)
        start = PLACE_X + BOX_WIDTH, height // 2
        lines.append(_line(start, (start[0] + 36, node_y), NODE_X, label, source, _kind(first)))
        lines += [
            _line(
                (NODE_X + BOX_WIDTH, node_y),
                (LABEL_X, row_y),
                MUSICIAN_X - 30,
                path.label,
                path.statement.source,
                _kind(path),
            )
            for row_y, path in ends
        ]
    return Diagram(MUSICIAN_X + BOX_WIDTH + 1, height, boxes, lines)


def _first_leg(scored: Scored, path: Path) -> tuple[str, str]:
    """Return how the place leads to the node where a path meets it, and who says so."""
    place = scored.place
    if path.node == "year":
        return "dates from", place.year_source
    if path.node not in scored.areas:
        styled = next(s for s in scored.styles if s.period.name == path.node_name)
        return styled.style, styled.term.statement.source
    route, stops = route_to(scored, path.node), {stop.key: stop for stop in place.stops}
    came_by = scored.areas[path.node].came_by
    edge = next(edge for edge in place.edges if (edge.start, edge.end) == (came_by, path.node))
    through = [stops[key].name for key in route[:-1] if stops[key].level != Level.SITE]
    verb = "is" if stops[path.node].level == Level.SITE else "near" if edge.is_near else "in"
    return f"via {through[-1]}" if through else verb, edge.statement.source


def _kind(path: Path) -> str:
    return "time" if path.node == "year" or path.node.startswith("era:") else "area"


def _line(
    start: tuple[int, int], level: tuple[int, int], end_x: int, label: str, source: str, kind: str
) -> Line:
    curve = f"M{start[0]} {start[1]}{_bend(*start, *level)}H{end_x}"
    letters = (end_x - level[0]) // 5
    title = f"{label}, according to {source}"
    return Line(curve, *level, _cut(label, letters - 3), _cut(source, letters), title, kind)


def _bend(x: int, y: int, to_x: int, to_y: int) -> str:
    middle = (x + to_x) // 2
    return f"C{middle} {y} {middle} {to_y} {to_x} {to_y}"


def _cut(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[: letters - 1].rstrip() + "…"
