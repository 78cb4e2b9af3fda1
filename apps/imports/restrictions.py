"""What keeps a track or a place from the public. Any sheet may tighten it; no old one lifts it."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from apps.catalog import licences
from apps.catalog.models import Item, Rights
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.curation.history.imports import ImportRecord
from apps.curation.models import Edit, kind_of
from apps.imports.origins import Origin

# By field, how strict a value is.
STRICTNESS: dict[str, Callable[[Any], int]] = {
    "rights": [Rights.CLEARED, Rights.BY_LICENCE, Rights.WITHHELD].index,
    "rights_until": lambda day: -day.toordinal(),
    "licence": lambda licence: not licences.is_open(licence),
    "is_published": lambda is_published: not is_published,
    "sensitivity": Sensitivity.values.index,
    "music_policy": MusicPolicy.values.index,
}


def loosens(name: str, held: Any, value: Any = None) -> bool:
    """Would this value, or without one an emptied field, lift a restriction?"""
    if name not in STRICTNESS or held in (None, ""):
        return False
    return value is None or STRICTNESS[name](value) < STRICTNESS[name](held)


def superseded(
    record: ImportRecord, model: type[Item], rows: Iterable[tuple[str, Mapping[str, Any], Origin]]
) -> dict[int, set[str]]:
    """Return, by item, the restrictions that others have set since this sheet was written.

    Each row comes as what names its item, its values and its origin. A sheet is as old as the first
    import that had its name or stated the same. An export without its stamp may be of any age.
    """
    statements, is_undated = [], False
    for key, values, origin in rows:
        if origin.seen is None and (names := STRICTNESS.keys() & values.keys()):
            statements += [f"{key} {name} {values[name]}" for name in names]
            is_undated |= bool(origin.key)
    if not statements:
        return {}
    record.fingerprint = hashlib.sha256("\n".join(sorted(statements)).encode()).hexdigest()
    own = dict(record.forerunners().values_list("batch", "pk"))
    if not (own or is_undated):
        return {}

    later = Edit.objects.in_force().filter(
        kind=kind_of(model),
        pk__gt=0 if is_undated else min(own.values()),
        changes__has_any_keys=list(STRICTNESS),
    )
    found: dict[int, set[str]] = defaultdict(set)
    for item_id, batch, changes in later.order_by("pk").values_list("item_id", "batch", "changes"):
        if batch in own:
            found[item_id] -= changes.keys()
        else:
            found[item_id] |= changes.keys()
    return found
