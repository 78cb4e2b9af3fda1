"""All that a curator can edit of an item, as one flat dictionary of JSON values.

Its keys are the editable fields, the lists that belong to the item (credits, opposites and
translations), and "tag 7" for each tag that a curator has decided.
"""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Field, QuerySet

from apps.catalog.models import Credit, Musician, Place, Track
from apps.curation.history.models import Tracked
from apps.tagging.decisions import decide
from apps.tagging.models import Decision, Tag
from apps.tagging.models.vocabulary import Translation

Snapshot = dict[str, Any]

TAG_PREFIX = "tag "


def tag_id_of(key: str) -> int | None:
    return int(key.removeprefix(TAG_PREFIX)) if key.startswith(TAG_PREFIX) else None


def editable_fields(model: type[Tracked]) -> dict[str, "Field[Any, Any]"]:
    return {f.name: f for f in model._meta.concrete_fields if f.editable and not f.primary_key}


def take(model: type[Tracked], items: Collection[Tracked]) -> dict[int, Snapshot]:
    """Return the items' snapshots by id, in as many queries for many as for one."""
    fields = editable_fields(model)
    snapshots = {
        item.pk: {name: _plain(field.value_from_object(item)) for name, field in fields.items()}
        for item in items
    }

    def add_list(key: str, rows: QuerySet[Any], owner: str, *columns: str) -> None:
        for snapshot in snapshots.values():
            snapshot[key] = []
        for pk, *row in rows.filter(**{f"{owner}__in": snapshots}).values_list(owner, *columns):
            snapshots[pk][key].append(row)

    if model is Track:
        add_list("credits", Credit.objects.all(), "track", "musician", "role")
    if model is Tag:
        add_list(
            "opposites", Tag.opposites.through.objects.order_by("to_tag_id"), "from_tag", "to_tag"
        )
        add_list("translations", Translation.objects.all(), "tag", "language", "name")
    if model in (Place, Track):
        kind = model.__name__.lower()
        decisions = Decision.objects.filter(
            source=Decision.Source.CURATOR, **{f"{kind}__in": snapshots}
        )
        for pk, accepted, rejected in decisions.values_list(kind, "accepted", "rejected"):
            snapshots[pk] |= {f"{TAG_PREFIX}{tag_id}": True for tag_id in accepted}
            snapshots[pk] |= {f"{TAG_PREFIX}{tag_id}": False for tag_id in rejected}
    return snapshots


def restore(item: Tracked, values: Mapping[str, Any]) -> None:
    """Give the item these values of a snapshot. Raises ValidationError if they no longer fit."""
    fields = editable_fields(type(item))
    if names := fields.keys() & values.keys():
        for name in names:
            setattr(item, fields[name].attname, fields[name].to_python(values[name]))
        item.clean_fields(exclude={field.name for field in item._meta.fields} - names)
        item.clean()
        item.validate_constraints()
        item.save()

    if isinstance(item, Track) and "credits" in values:
        _require(Musician, {musician_id for musician_id, _ in values["credits"]})
        item.credits.all().delete()
        Credit.objects.bulk_create(
            Credit(track=item, musician_id=pk, role=role) for pk, role in values["credits"]
        )
    if isinstance(item, Tag) and "opposites" in values:
        _require(Tag, opposite_ids := {pk for (pk,) in values["opposites"]})
        item.opposites.set(opposite_ids)
    if isinstance(item, Tag) and "translations" in values:
        item.translations.all().delete()
        Translation.objects.bulk_create(
            Translation(tag=item, language=code, name=name) for code, name in values["translations"]
        )
    verdicts = {tag_id: value for key, value in values.items() if (tag_id := tag_id_of(key))}
    if isinstance(item, Place | Track) and verdicts:
        _require(Tag, verdicts.keys())
        accepted, rejected, undecided = (
            {tag_id for tag_id, value in verdicts.items() if value is verdict}
            for verdict in (True, False, None)
        )
        decide(item, accepted, rejected, undecided)


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _require(model: type[Musician | Tag], ids: Collection[int]) -> None:
    if model.objects.filter(pk__in=ids).count() < len(ids):
        raise ValidationError(f"It names a {model._meta.verbose_name} that was merged or deleted.")
