"""Positions on the globe."""


def longitude_spans(west: float, east: float) -> list[tuple[float, float]]:
    """Return a map's width as one or two spans within -180 to 180.

    A map may give any numbers, as it counts on past 180°. A box from 170 to -170 crosses that line.
    """
    if east - west >= 360:
        return [(-180, 180)]
    start = (west + 180) % 360 - 180
    end = start + (east - west) % 360
    return [(start, end)] if end < 180 else [(start, 180), (-180, end - 360)]
