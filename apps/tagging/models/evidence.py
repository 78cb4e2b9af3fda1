"""What is known of a place's or a track's tags.

A row holds its tags as JSON lists of ids. Evidence is always read an item at a time or all at
once, and a row for each tag would make every import and refresh 24 times the work.
"""

from typing import Any, Literal

from django.db import models
from django.db.models import Q

from apps.catalog.models import Place, Track
from apps.core.changes import TrackedModel

Kind = Literal["place", "track"]


class Evidence(TrackedModel):
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="%(class)ss")
    track = models.ForeignKey(Track, models.CASCADE, null=True, related_name="%(class)ss")

    change_keys = ("place_id", "track_id")

    class Meta:
        abstract = True

    @property
    def item(self) -> Place | Track:
        item = self.place or self.track
        assert item is not None
        return item


def about(item: Place | Track) -> dict[str, Any]:
    """Return the field that ties evidence to this item, as keyword arguments."""
    return {"place" if isinstance(item, Place) else "track": item}


def one_per_item(model: str, *fields: str) -> list[models.BaseConstraint]:
    """Each row is about exactly one item, and is the only one for that item and these fields."""
    return [
        models.CheckConstraint(
            condition=Q(place=None) ^ Q(track=None), name=f"{model}_is_about_one_item"
        ),
        models.UniqueConstraint(fields=["place", *fields], name=f"one_{model}_per_place"),
        models.UniqueConstraint(fields=["track", *fields], name=f"one_{model}_per_track"),
    ]


class Judgement(Evidence):
    """One tagger's answer for one item. A word offered and not chosen counts against it."""

    class Source(models.TextChoices):
        GAME = "game"
        IMPORT = "import"
        STUDY = "study"
        SURVEY = "survey"

    source = models.CharField(max_length=20, choices=Source)
    tagger = models.CharField(max_length=200, db_index=True)
    address_hash = models.CharField(
        max_length=64,
        blank=True,
        db_index=True,
        help_text="Anonymous taggers at one address count as one.",
    )
    offered = models.JSONField()
    chosen = models.JSONField()
    prompted = models.JSONField(
        null=True, blank=True, help_text="The words that came ticked, if any did."
    )
    created_at = models.DateTimeField("given", auto_now_add=True)

    class Meta:
        constraints = one_per_item("judgement", "source", "tagger")

    def __str__(self) -> str:
        return f"Judgement of {self.item}"


class Decision(Evidence):
    """A curator's yes or no to some of an item's tags, or the demo's labels for it."""

    class Source(models.TextChoices):
        CURATOR = "curator"
        DEMO = "demo", "Model-labelled demo"

    source = models.CharField(max_length=20, choices=Source, default=Source.CURATOR)
    accepted = models.JSONField(default=list)
    rejected = models.JSONField(default=list)

    class Meta:
        constraints = one_per_item("decision", "source")

    def __str__(self) -> str:
        return f"Decision on {self.item}"


class Prediction(Evidence):
    """What a learner says of an item. Learners never train on these."""

    probabilities = models.JSONField(help_text="By tag id, for each tag that the learner knows.")
    predicted = models.JSONField(help_text="The ids of the tags that reach its threshold.")

    class Meta:
        constraints = one_per_item("prediction")

    def __str__(self) -> str:
        return f"Prediction for {self.item}"
