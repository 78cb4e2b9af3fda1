"""The action that merges places."""

from collections.abc import Sequence
from typing import Any

from apps.catalog.models import Place
from apps.curation.admin.actions import MergingAdmin
from apps.curation.merges.places import disagreements, facts_of, merge_places


class PlaceMergingAdmin(MergingAdmin):
    merge_help = (
        "It keeps its own name and details, and takes over the others’ pictures, votes, rules, "
        "stops and all else. Their signs, ids and rows in sheets lead to it."
    )

    def merge(self, survivor: Place, others: Sequence[Place], author: Any) -> list[str]:
        return merge_places(survivor, others, author)

    def disagreements(self, survivor: Place, others: Sequence[Place]) -> list[str]:
        return disagreements(survivor, others)

    def merge_label(self, item: Place) -> str:
        return " · ".join([f"{item} (id {item.pk})", *facts_of(item)])
