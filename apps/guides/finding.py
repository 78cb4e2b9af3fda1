from collections.abc import Iterable

from apps.catalog.names import fold


def matching(names: Iterable[tuple[int, str]], text: str) -> list[int]:
    """Return the ids whose names hold every word of the text, whatever their case and accents."""
    words = set(fold(text).split())
    return [pk for pk, name in names if all(map(fold(name).__contains__, words))]
