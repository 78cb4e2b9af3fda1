from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save

from apps.catalog.signals import announce, announce_places
from apps.knowledge.signals import graph_changed


def announce_change(raw: bool = False, **details: Any) -> None:
    if not raw:  # Loading a dump restores the rankings too.
        announce(graph_changed)


def announce_place(instance: Any, raw: bool = False, **details: Any) -> None:
    if not raw:
        announce_places([instance.place_id])


class KnowledgeConfig(AppConfig):
    name = "apps.knowledge"

    def ready(self) -> None:
        for name in ("AddedFact", "RejectedFact", "Era", "Weighting"):
            post_save.connect(announce_change, self.get_model(name))
            post_delete.connect(announce_change, self.get_model(name))
        post_save.connect(announce_place, self.get_model("RejectedTie"))
        post_delete.connect(announce_place, self.get_model("RejectedTie"))
