"""The history of edits, what awaits a reviewer, and the ready-made roles."""

import uuid
from typing import Self

from django.conf import settings
from django.contrib.auth.models import Group
from django.db import models
from django.db.models import Q
from django.utils import timezone

from apps.catalog.models import Musician, Place, Track
from apps.recommendations.models import Listing, Rule
from apps.tagging.models import Judgement, Tag
from apps.tagging.models.evidence import Evidence, one_per_item

Tracked = Place | Track | Musician | Tag | Rule | Listing | Judgement

MODELS: dict[str, type[Tracked]] = {
    "place": Place,
    "track": Track,
    "musician": Musician,
    "tag": Tag,
    "rule": Rule,
    "listing": Listing,
    "judgement": Judgement,
}
# The kind of the one edit that stands for a whole import, beside those of the items it updated.
IMPORT = "import"
KINDS = {kind: kind.capitalize() for kind in [*MODELS, IMPORT]} | {"listing": "Approved list"}


class Reason(models.TextChoices):
    ADDITION = "addition", "Added"
    FORM = "form", "Edited"
    BULK = "bulk", "Edited in bulk"
    REVIEW = "review", "Reviewed"
    IMPORT = "import", "Imported"
    CORRECTION = "correction", "Edited in an export"
    APPROVAL = "approval", "Approved"
    WITHDRAWAL = "withdrawal", "Withdrew the approval"
    REVERT = "revert", "Reverted an edit"
    UNDO = "undo", "Undid an import"
    MERGE = "merge", "Merged"
    DELETION = "deletion", "Deleted"


# The edits that a whole import, or its undoing, is made of.
IMPORTED = [Reason.IMPORT, Reason.CORRECTION, Reason.UNDO]


def kind_of(model: type[models.Model]) -> str:
    return model.__name__.lower()


def is_reversible(kind: str, reason: str) -> bool:
    """A rule is all in its snapshot, so it alone can be added or deleted again."""
    if reason in {Reason.ADDITION, Reason.DELETION}:
        return kind == "rule"
    return kind != IMPORT and reason not in {Reason.MERGE, Reason.UNDO}


class EditQuerySet(models.QuerySet["Edit"]):
    def in_force(self) -> Self:
        """The edits that are in force: neither reverted, nor themselves taking one back."""
        return self.filter(is_reverted=False).exclude(reason__in=[Reason.REVERT, Reason.UNDO])

    def of_item(self, kind: str, item_id: int) -> Self:
        """An item's own edits, the import that added it, and a place's approvals."""
        kinds = [kind, "listing"] if kind == "place" else [kind]
        runs = Addition.objects.filter(kind=kind, first_id__lte=item_id, last_id__gte=item_id)
        import_ids = list(runs.values_list("edit", flat=True))
        return self.filter(Q(kind__in=kinds, item_id=item_id) | Q(pk__in=import_ids))


class Edit(models.Model):
    """What one person changed in one item at one time, with the values before and after."""

    kind = models.CharField(max_length=10, choices=KINDS)
    # Not a foreign key: the history of an item outlives it.
    item_id = models.BigIntegerField()
    item_name = models.CharField(max_length=500)

    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    author_name = models.CharField("author", max_length=150)
    key_prefix = models.CharField(
        max_length=8, blank=True, help_text="Of the API key that made it, if one did."
    )
    made_at = models.DateTimeField("when", default=timezone.now)
    reason = models.CharField("how", max_length=10, choices=Reason)
    batch = models.UUIDField(
        default=uuid.uuid4,
        db_index=True,
        help_text="Shared by the edits of one bulk action or import.",
    )

    changes = models.JSONField(default=dict, help_text="[before, after], by key of the snapshot.")
    lines = models.JSONField(default=list, help_text="[label, before, after], as people read it.")
    marks = models.JSONField(default=list, help_text="What it added to the item's `edited`.")
    lifted_marks = models.JSONField(
        default=list, help_text="What it took from the item's `edited`."
    )
    fingerprint = models.CharField(
        max_length=64, blank=True, help_text="Of what an import said about rights and restrictions."
    )
    is_reverted = models.BooleanField("reverted", default=False)
    is_passed_over = models.BooleanField(
        default=False, help_text="The review queue could not take it back, and goes further back."
    )

    objects = EditQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["kind", "item_id"], name="edits_of_an_item"),
            models.Index(fields=["author", "reason", "kind"], name="edits_of_an_author"),
        ]

    def __str__(self) -> str:
        return f"{'Import' if self.kind == IMPORT else 'Edit'} of {self.item_name}"

    @property
    def model(self) -> type[Tracked]:
        return MODELS[self.kind]

    @property
    def can_be_reverted(self) -> bool:
        return is_reversible(self.kind, self.reason) and not self.is_reverted

    @property
    def is_import(self) -> bool:
        return (self.kind, self.reason) == (IMPORT, Reason.IMPORT)


class Addition(models.Model):
    """The run of ids that an import added to one table, so that 10,000 new places cost one row."""

    edit = models.ForeignKey(Edit, models.CASCADE, related_name="additions")
    kind = models.CharField(max_length=10)
    first_id = models.BigIntegerField()
    last_id = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind.capitalize()}s {self.first_id} to {self.last_id}"


class Question(Evidence):
    """An item with tags that only a machine vouches for, and how much an answer is worth."""

    priority = models.FloatField()

    class Meta:
        default_permissions = ()
        constraints = one_per_item("question")
        indexes = [
            models.Index(
                fields=["-priority", kind],
                condition=Q(**{f"{kind}__isnull": False}),
                name=f"{kind}_questions_in_order",
            )
            for kind in ("place", "track")
        ]

    def __str__(self) -> str:
        return f"Question on {self.item}"


class Fingerprint(models.Model):
    """What a track sounds like in any encoding, and which tracks it may duplicate."""

    class Likeness(models.TextChoices):
        SOUND = "sound", "Sounds the same"
        DETAILS = "details", "Same title, musicians and length"

    track = models.OneToOneField(Track, models.CASCADE, primary_key=True)
    bits = models.BinaryField(help_text="Empty if the audio is silent, brief or unreadable.")
    group = models.BigIntegerField(
        null=True, db_index=True, help_text="The lowest id among the tracks that are alike."
    )
    likeness = models.CharField(max_length=10, choices=Likeness, blank=True)
    is_dismissed = models.BooleanField(
        default=False, help_text="A curator has said that it belongs beside the others."
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Fingerprint of {self.track}"


class ReadyGroup(models.Model):
    """What was installed for a role, so that nothing an administrator took away is put back."""

    role = models.CharField(max_length=20, primary_key=True)
    group = models.OneToOneField(Group, models.SET_NULL, null=True, related_name="+")
    granted = models.JSONField(default=list, help_text="Each permission is granted only once.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.role
