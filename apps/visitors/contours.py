"""The artwork of a place without a picture: a hill's contour lines, or the grooves of a record."""

import math
import random
from dataclasses import dataclass

POINTS = 28
RINGS = 22


@dataclass(frozen=True)
class Contours:
    outline: str  # An SVG path around the origin, about 100 in radius.
    rings: list[str]  # The SVG transform of each copy of it, from the innermost.


def contours(generator: random.Random) -> Contours:
    waves = [
        (lobes, generator.uniform(8, 26) / lobes**1.2, generator.uniform(0, math.tau))
        for lobes in range(2, 7)
    ]

    def point(index: int) -> complex:
        angle = math.tau * index / POINTS
        radius = 100 + sum(size * math.sin(lobes * angle + shift) for lobes, size, shift in waves)
        return radius * complex(math.cos(angle), math.sin(angle))

    # Curves from midpoint to midpoint, bent by the points, meet without corners.
    curves = (f"Q{_xy(point(i))} {_xy((point(i) + point(i + 1)) / 2)}" for i in range(POINTS))
    outline = f"M{_xy((point(-1) + point(0)) / 2)}{''.join(curves)}Z"
    twist = generator.choice([-1, 1]) * generator.uniform(2, 3.5)
    rings = [
        f"rotate({twist * ring:.1f}) scale({0.2 + 0.085 * ring + 0.0075 * ring**2:.3f})"
        for ring in range(RINGS)
    ]
    return Contours(outline, rings)


def _xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"
