"""Which changes make which rankings stale."""

from collections.abc import Sequence
from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from apps.catalog.models import Place
from apps.catalog.signals import places_changed, sensitivity_changed, tracks_changed
from apps.core.changes import Change, Write, is_written_by, report, rows_changed
from apps.core.versioned_cache import renew
from apps.knowledge.signals import graph_changed
from apps.recommendations.jobs import mark_all, mark_places, mark_tracks
from apps.recommendations.models import Feedback, Rule
from apps.recommendations.signals import lists_changed
from apps.tagging.signals import labels_changed, predictions_changed

Ids = Sequence[int] | None

MOST_PLACES, MOST_TRACKS = 500, 2000  # A change to more asks for a refresh of everything.


@receiver(graph_changed)
def on_graph_change(**details: Any) -> None:
    mark_all()


@receiver([places_changed, tracks_changed, labels_changed, predictions_changed])
def on_catalogue_change(place_ids: Ids = (), track_ids: Ids = (), **details: Any) -> None:
    _mark(place_ids, track_ids)


@receiver(sensitivity_changed)
def on_sensitivity(place_ids: list[int] | None, **details: Any) -> None:
    if not is_written_by("ranking"):  # It checks places just before it ranks them.
        _mark(place_ids)
    lists_changed.send(Place, place_ids=place_ids)


@receiver(rows_changed, sender=Rule)
def on_rules(change: Change, **details: Any) -> None:
    """A rule that moves to other places also changes those that it leaves."""
    rules = [Rule(**dict(zip(Rule.change_keys, row, strict=True))) for row in change.rows or ()]
    place_ids = _places_under(rules) if rules else None
    if place_ids is None and rules and all(r.kind == Rule.Kind.BAN and r.track_id for r in rules):
        _mark((), [rule.track_id for rule in rules if rule.track_id])  # Most lists lack these.
    else:
        _mark(place_ids)
    lists_changed.send(Rule, place_ids=place_ids)


@receiver(post_delete, sender=Rule)
def on_rule_deleted(instance: Rule, **details: Any) -> None:
    """A rule also goes with its track, whose own change does not say where the rule held."""
    report(Rule, [instance], Write.DELETE)


@receiver(post_delete, sender=Feedback)
def on_feedback_deleted(instance: Feedback, **details: Any) -> None:
    if instance.shift:
        mark_places([instance.place_id])


@receiver(lists_changed)
def renew_lists(**details: Any) -> None:
    renew("lists")


def _places_under(rules: Sequence[Rule]) -> list[int] | None:
    place_ids = {rule.place_id for rule in rules if rule.place_id}
    for rule in {rule.scope: rule for rule in rules if not rule.place_id}.values():
        if not any(rule.scope):
            return None
        place_ids.update(rule.places().order_by().values_list("pk", flat=True)[: MOST_PLACES + 1])
    return sorted(place_ids) if len(place_ids) <= MOST_PLACES else None


def _mark(place_ids: Ids, track_ids: Ids = ()) -> None:
    if place_ids is None or len(place_ids) > MOST_PLACES:
        mark_all()
    elif place_ids:
        mark_places(place_ids)
    if track_ids is None or len(track_ids) > MOST_TRACKS:
        mark_all()
    elif track_ids:
        mark_tracks(track_ids)
