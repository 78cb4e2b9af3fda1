"""All that a curator can edit of an item, as one flat dictionary of JSON values.

Its keys are the editable fields, the lists that belong to the item (credits, other genres,
opposites and translations), and "tag 7" for each tag that a curator has decided.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from functools import cache
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db.models import Field, Model, QuerySet

from apps.catalog.models import Credit, Genre, Musician, OtherGenre, Place, Track
from apps.curation.models import Tracked
from apps.recommendations import listings
from apps.recommendations.models import Listing, Rule
from apps.tagging.decisions import decide
from apps.tagging.models import Decision, Judgement, Tag
from apps.tagging.models.vocabulary import Translation

Snapshot = dict[str, Any]

TAG_PREFIX = "tag "
# No form has these fields, but an import changes them.
IMPORTED_FIELDS = {"source_id", "is_demo"}
# All that it takes to make a deleted rule again. Its id is what tells that it exists.
RULE_FIELDS = {"id", "author", "created_at"}
# The rest of a listing follows its ranking.
APPROVAL_FIELDS = {"approved", "approved_by", "approved_at"}
# Half of one position and half of another is nobody's position.
POSITION = {"latitude", "longitude"}
DATING = {"year", "year_precision"}
GENRES = {"genre", "other_genres"}  # A sheet has them in one cell.
# The relations that an item's name is made of.
NAMED_AFTER: dict[type[Model], list[str]] = {
    Rule: ["place", *Rule.TARGETS],
    Listing: ["place"],
    Judgement: ["place", "track"],
}


def tag_id_of(key: str) -> int | None:
    return int(key.removeprefix(TAG_PREFIX)) if key.startswith(TAG_PREFIX) else None


def marks_of(keys: Iterable[str]) -> set[str]:
    """Return what `Item.edited` calls these keys of a snapshot."""
    return {"tags" if tag_id_of(key) else key for key in keys}


def with_partners(keys: Iterable[str]) -> set[str]:
    """Add the keys that change together with these, or not at all."""
    found = set(keys)
    groups = POSITION, DATING, GENRES, APPROVAL_FIELDS
    return found.union(*(group for group in groups if group & found))


@cache
def editable_fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    fields = model._meta.fields
    if model is Listing:
        return {f.name: f for f in fields if f.name in APPROVAL_FIELDS}
    others = RULE_FIELDS if model is Rule else IMPORTED_FIELDS
    return {f.name: f for f in fields if (f.editable and not f.primary_key) or f.name in others}


def of_fields(item: Tracked, names: Iterable[str]) -> Snapshot:
    """Return the part of a snapshot that these of the item's own fields make."""
    fields = editable_fields(type(item))
    return {name: _plain(fields[name].value_from_object(item)) for name in names if name in fields}


def of_verdicts(accepted: Iterable[int], rejected: Iterable[int]) -> Snapshot:
    verdicts = dict.fromkeys(accepted, True) | dict.fromkeys(rejected, False)
    return {f"{TAG_PREFIX}{tag_id}": verdict for tag_id, verdict in verdicts.items()}


def take(model: type[Tracked], items: Collection[Tracked]) -> dict[int, Snapshot]:
    """Return the items' snapshots by id, in as many queries for many as for one."""
    snapshots = {item.pk: of_fields(item, editable_fields(model)) for item in items}

    def add_list(key: str, rows: QuerySet[Any], owner: str, *columns: str) -> None:
        for snapshot in snapshots.values():
            snapshot[key] = []
        for pk, *row in rows.filter(**{f"{owner}__in": snapshots}).values_list(owner, *columns):
            snapshots[pk][key].append(row)

    if model is Track:
        add_list("credits", Credit.objects.all(), "track", "musician", "role")
        add_list("other_genres", OtherGenre.objects.all(), "track", "genre")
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
            snapshots[pk] |= of_verdicts(accepted, rejected)
    return snapshots


def restore(item: Tracked, values: Mapping[str, Any]) -> None:
    """Give the item these values of a snapshot. Raises ValidationError if they no longer fit."""
    fields = editable_fields(type(item))
    if isinstance(item, Rule) and values.get("id", item.pk) is None:
        item.delete()
    elif names := fields.keys() & values.keys():
        _restore_fields(item, {name: fields[name].to_python(values[name]) for name in names})

    if isinstance(item, Track) and "credits" in values:
        _require(Musician, {musician_id for musician_id, _ in values["credits"]})
        item.credits.all().delete()
        Credit.objects.bulk_create(
            Credit(track=item, musician_id=pk, role=role) for pk, role in values["credits"]
        )
    if isinstance(item, Track) and "other_genres" in values:
        _require(Genre, genre_ids := [pk for (pk,) in values["other_genres"]])
        item.other_genres.all().delete()
        OtherGenre.objects.bulk_create(OtherGenre(track=item, genre_id=pk) for pk in genre_ids)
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


def _restore_fields(item: Tracked, values: Mapping[str, Any]) -> None:
    fields, checked = editable_fields(type(item)), set()
    for name, value in values.items():
        if value is not None and (related := fields[name].related_model):
            if related is User and not User.objects.filter(pk=value).exists():
                value = None  # An account's work outlives it.
            else:
                _require(related, [value])
        elif fields[name].editable and value not in (None, []):
            checked.add(name)
        setattr(item, fields[name].attname, value)
    item.clean_fields(exclude={field.name for field in item._meta.fields} - checked)
    item.clean()
    item.validate_constraints()
    if isinstance(item, Listing):
        listings.save_approval(item)
    else:
        item.save()
    if "created_at" in values:  # Saving a deleted rule again has set it to now.
        Rule.objects.filter(pk=item.pk).update(created_at=values["created_at"])


def _plain(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _require(model: type[Model], ids: Collection[int]) -> None:
    if model._default_manager.filter(pk__in=ids).count() < len(ids):
        raise ValidationError(f"It names a {model._meta.verbose_name} that was deleted.")
