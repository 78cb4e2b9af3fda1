import uuid
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from apps.catalog.models import Musician, Place, Track
from apps.tagging.models import Tag

Tracked = Place | Track | Musician | Tag

MODELS: dict[str, type[Tracked]] = {
    "place": Place,
    "track": Track,
    "musician": Musician,
    "tag": Tag,
}


class Reason(models.TextChoices):
    ADDITION = "addition", "Added"
    FORM = "form", "Edited"
    BULK = "bulk", "Edited in bulk"
    REVIEW = "review", "Reviewed"
    REVERT = "revert", "Reverted an edit"
    MERGE = "merge", "Merged"
    DELETION = "deletion", "Deleted"


REVERSIBLE = [Reason.FORM, Reason.BULK, Reason.REVIEW, Reason.REVERT]


class EditQuerySet(models.QuerySet["Edit"]):
    def standing(self) -> Self:
        """The edits that could be reverted, and have not been."""
        return self.filter(reason__in=REVERSIBLE, is_reverted=False)


class Edit(models.Model):
    """What one person changed in one item at one time.

    It holds the values before as well as after, so imports need keep no history of their own.
    """

    kind = models.CharField(max_length=10, choices={kind: kind.capitalize() for kind in MODELS})
    # Not a foreign key: the history of an item outlives it.
    item_id = models.BigIntegerField()
    item_name = models.CharField(max_length=500)

    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    author_name = models.CharField("author", max_length=150)
    made_at = models.DateTimeField("when", default=timezone.now)
    reason = models.CharField("how", max_length=10, choices=Reason)
    batch = models.UUIDField(
        default=uuid.uuid4, db_index=True, help_text="Shared by the edits of one bulk action."
    )

    changes = models.JSONField(default=dict, help_text="[before, after], by key of the snapshot.")
    lines = models.JSONField(default=list, help_text="[label, before, after], as people read it.")
    marks = models.JSONField(default=list, help_text="What it added to the item's `edited`.")
    is_reverted = models.BooleanField("reverted", default=False)

    objects = EditQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["kind", "item_id"], name="edits_of_an_item"),
            models.Index(fields=["author", "reason", "kind"], name="edits_of_an_author"),
        ]

    def __str__(self) -> str:
        return f"Edit of {self.item_name}"

    @property
    def model(self) -> type[Tracked]:
        return MODELS[self.kind]

    @property
    def is_standing(self) -> bool:
        return self.reason in REVERSIBLE and not self.is_reverted
