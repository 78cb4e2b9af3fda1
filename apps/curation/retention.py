"""What keeps an item from being removed with the demo, or by undoing its import.

Any row that points at an item makes it the user's, unless it is listed here. So a new table
is safe by default: forgetting to list it keeps too much, and never deletes someone's work.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from django.db.models import Exists, ForeignObjectRel, Model, OuterRef, Q, QuerySet

from apps.catalog.models import Item
from apps.recommendations.models import Rule
from apps.tagging.models import Decision, Judgement

ItemT = TypeVar("ItemT", bound=Item)

# By model, or by model and field: the rows that are nobody's work, and go with their item.
GOES_WITH_DEMO = {
    "catalog.Credit.track": Q(),  # Changing a track's credits marks the track as edited.
    "catalog.OtherGenre.track": Q(),
    "catalog.Picture": Q(imported__isnull=False),
    "imports.ImportedPicture": Q(),
    "sources.Fetch": Q(),
    "curation.Fingerprint": Q(),
    "curation.Question": Q(),
    # Anyone may try the game, as they may the survey.
    "game.Clip": Q(),
    "game.Recount": Q(),
    "game.Round": Q(),
    "game.TrackWord": Q(),
    "guides.LostStop": Q(),
    "knowledge.Link": Q(decision=""),
    "plays.DailyCount": Q(),  # It does not go, but keeps what it needs to know of its item.
    "recommendations.Feedback": Q(),
    # The demo approves one list itself, in nobody's name.
    "recommendations.Listing": Q(approved_at=None) | Q(place__is_demo=True, approved_by=None),
    "recommendations.Listing_tracks": Q(listing__approved_at=None)
    | Q(listing__place__is_demo=True, listing__approved_by=None),
    "recommendations.Ranking": Q(),
    "recommendations.Rule.track": Q(kind=Rule.Kind.BAN),  # Nobody bans a track to keep it.
    "tagging.Decision": Q(source=Decision.Source.DEMO),
    "tagging.Judgement": Q(
        source__in=[Judgement.Source.GAME, Judgement.Source.STUDY, Judgement.Source.SURVEY]
    ),
    "tagging.Prediction": Q(),
    "tagging.SensitivityCheck": Q(),
}

# The demo may take visitors' trials and bans with it. The user's own items may not.
PEOPLES_WORK = {
    "game.Round",
    "game.TrackWord",
    "recommendations.Feedback",
    "recommendations.Rule.track",
    "tagging.Judgement",
}
# A sheet's tags are a decision too. One that a person made has marked its item as edited.
GOES_WITH_IMPORT = {
    **{table: rows for table, rows in GOES_WITH_DEMO.items() if table not in PEOPLES_WORK},
    "tagging.Decision": Q(),
}


def untouched(model: type[ItemT]) -> QuerySet[ItemT]:
    """Return the demo's items that nobody has made their own."""
    items = model._default_manager.filter(is_demo=True, edited=[])
    for field, rows in work_on(model, GOES_WITH_DEMO):
        items = items.exclude(Exists(rows.filter(**{field: OuterRef("pk")})))
    return items


def work_on(model: type[Model], disposable: Mapping[str, Q]) -> Iterator[tuple[str, QuerySet[Any]]]:
    """Yield each field that points at the model, with its table's rows that are someone's work."""
    for relation in model._meta.get_fields(include_hidden=True):
        # A many-to-many relation also shows here as its table's own foreign key.
        if not isinstance(relation, ForeignObjectRel) or relation.many_to_many:
            continue
        table, field = relation.field.model, relation.field.name
        rows = table._base_manager.all()
        for key in disposable.keys() & {table._meta.label, f"{table._meta.label}.{field}"}:
            rows = rows.exclude(disposable[key]) if disposable[key] else rows.none()
        yield field, rows
