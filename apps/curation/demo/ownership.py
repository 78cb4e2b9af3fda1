"""Telling the demo items that the user has made their own from those that may go.

Any row that points at an item makes it the user's, unless it is listed here. So a new table
is safe by default: forgetting to list it keeps too much, and never deletes someone's work.
"""

from typing import TypeVar

from django.db.models import Exists, ForeignObjectRel, OuterRef, Q, QuerySet

from apps.catalog.models import Item
from apps.recommendations.models import Rule
from apps.tagging.models import Decision, Judgement

ItemT = TypeVar("ItemT", bound=Item)

# By model, or by model and field: the rows that are nobody's work, and go with their item.
DISPOSABLE = {
    "catalog.Credit.track": Q(),  # Changing a track's credits marks the track as edited.
    "curation.Errand": Q(),
    "curation.Fingerprint": Q(),
    "curation.Question": Q(),
    # Anyone may try the game, as they may the survey.
    "game.Clip": Q(),
    "game.Recount": Q(),
    "game.Round": Q(),
    "game.TrackWord": Q(),
    "knowledge.Link": Q(decision=""),
    "recommendations.Feedback": Q(),
    "recommendations.Listing": Q(approved_at=None),
    "recommendations.Listing_tracks": Q(listing__approved_at=None),
    "recommendations.Ranking": Q(),
    "recommendations.Rule.track": Q(kind=Rule.Kind.BAN),  # Nobody bans a track to keep it.
    "tagging.Decision": Q(source=Decision.Source.DEMO),
    "tagging.Judgement": Q(
        source__in=[Judgement.Source.GAME, Judgement.Source.STUDY, Judgement.Source.SURVEY]
    ),
    "tagging.Prediction": Q(),
}


def untouched(model: type[ItemT]) -> QuerySet[ItemT]:
    items = model._default_manager.filter(is_demo=True, edited=[])
    for relation in model._meta.get_fields(include_hidden=True):
        # A many-to-many relation also shows here as its table's own foreign key.
        if not isinstance(relation, ForeignObjectRel) or relation.many_to_many:
            continue
        table, field = relation.field.model, relation.field.name
        rows = table._base_manager.filter(**{field: OuterRef("pk")})
        for key in DISPOSABLE.keys() & {table._meta.label, f"{table._meta.label}.{field}"}:
            rows = rows.exclude(pk__in=table._base_manager.filter(DISPOSABLE[key]))
        items = items.exclude(Exists(rows))
    return items
