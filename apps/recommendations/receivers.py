"""Which changes make which rankings stale."""

from typing import Any

from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from apps.catalog.signals import announce, places_changed, tracks_changed
from apps.knowledge.signals import graph_changed
from apps.recommendations.jobs import mark_all, mark_places
from apps.recommendations.models import Feedback, Rule
from apps.recommendations.signals import lists_changed
from apps.tagging.signals import labels_changed, predictions_changed, sensitivity_changed

MOST_MARKED = 500  # A rule for more places than this asks for a refresh of them all.


@receiver([tracks_changed, graph_changed])
def on_library_change(**details: Any) -> None:
    mark_all()


@receiver([post_save, post_delete], sender=Rule)
def on_rule_change(instance: Rule, raw: bool = False, **details: Any) -> None:
    if not raw:
        place_ids = _places_under(instance)
        _mark(place_ids, tracks=False)
        announce(lists_changed, place_ids=place_ids)


@receiver(post_delete, sender=Feedback)
def on_feedback_deleted(instance: Feedback, **details: Any) -> None:
    if instance.shift:
        mark_places([instance.place_id])


@receiver(pre_save, sender=Rule)
def on_rule_leaving(instance: Rule, **details: Any) -> None:
    """A rule that moves to other places also changes those that it leaves."""
    for before in Rule.objects.filter(pk=instance.pk):
        if before.scope != instance.scope:
            on_rule_change(before)


@receiver(places_changed)
def on_place_change(place_ids: list[int] | None, **details: Any) -> None:
    _mark(place_ids, tracks=False)


@receiver(sensitivity_changed)
def on_sensitivity(place_ids: list[int] | None, **details: Any) -> None:
    _mark(place_ids, tracks=False)
    announce(lists_changed, place_ids=place_ids)


@receiver(labels_changed)
def on_labels(place_ids: list[int] | None, track_ids: list[int] | None, **details: Any) -> None:
    _mark(place_ids, tracks=track_ids != [])


@receiver(predictions_changed)
def on_predictions(place_ids: list[int] | None, tracks: bool, **details: Any) -> None:
    _mark(place_ids, tracks=tracks)


def _places_under(rule: Rule) -> list[int] | None:
    if rule.place_id:
        return [rule.place_id]
    if not any(rule.scope):
        return None
    place_ids = list(rule.places().order_by().values_list("pk", flat=True)[: MOST_MARKED + 1])
    return place_ids if len(place_ids) <= MOST_MARKED else None


def _mark(place_ids: list[int] | None, *, tracks: bool) -> None:
    if tracks or place_ids is None:
        mark_all()
    if place_ids:
        mark_places(place_ids)
