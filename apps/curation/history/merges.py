"""Reading an old edit in today's terms, after something that it names was merged into another."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from apps.curation.history.snapshots import TAG_PREFIX, editable_fields, tag_id_of
from apps.curation.models import Edit, Reason, kind_of


def joint_verdict(verdicts: Iterable[bool | None]) -> bool | None:
    """A merged tag means either word, so a yes to one outranks a no to the other."""
    return max((verdict for verdict in verdicts if verdict is not None), default=None)


class Merges:
    """Knows from the history what became of each item that was merged."""

    def follow(self, edit: Edit) -> dict[str, list[Any]]:
        """Return the edit's changes, naming the survivors."""
        if not self._survivors:
            return edit.changes
        changes, verdicts = {}, defaultdict(list)
        for key, pair in edit.changes.items():
            if tag_id := tag_id_of(key):
                verdicts[f"{TAG_PREFIX}{self._survivor('tag', tag_id)}"].append(pair)
            else:
                changes[key] = [value and self._value(edit, key, value) for value in pair]
        for key, pairs in verdicts.items():
            changes[key] = [joint_verdict(side) for side in zip(*pairs, strict=True)]
        return changes

    def has_widened(self, key: str) -> bool:
        """Is this the key of a tag that others were merged into?"""
        return any(
            kind == "tag" and pk == tag_id_of(key) for (kind, _), pk in self._survivors.items()
        )

    def _value(self, edit: Edit, key: str, value: Any) -> Any:
        match key:
            case "credits":
                credits = ((self._survivor("musician", pk), role) for pk, role in value)
                return [list(credit) for credit in dict.fromkeys(credits)]
            case "opposites":
                return [[pk] for pk in self._tags(pk for (pk,) in value) if pk != edit.item_id]
            case "offered" | "chosen":
                return self._tags(value)
        if (field := editable_fields(edit.model).get(key)) and field.related_model:
            return self._survivor(kind_of(field.related_model), value)
        return value

    def _tags(self, tag_ids: Iterable[int]) -> list[int]:
        return sorted({self._survivor("tag", pk) for pk in tag_ids})

    def _survivor(self, kind: str, item_id: int) -> int:
        while (kind, item_id) in self._survivors:
            item_id = self._survivors[kind, item_id]
        return item_id

    @cached_property
    def _survivors(self) -> Mapping[tuple[str, int], int]:
        merges = Edit.objects.filter(reason=Reason.MERGE).order_by("pk")
        rows = list(merges.values_list("batch", "kind", "item_id"))
        last = {batch: item_id for batch, _, item_id in rows}
        return {(kind, pk): last[batch] for batch, kind, pk in rows if pk != last[batch]}
