"""Stored rankings, and what says that they are stale."""

from django.db import models

from apps.catalog.models import Place

FAIR_FIT, GOOD_FIT = 0.5, 0.6


class Method(models.TextChoices):
    CURATED = "curated"
    COMBINED = "combined"
    KNOWLEDGE = "knowledge"
    TAG = "tag"
    AUTO_TAG = "auto_tag", "Auto-tag"
    GENRE = "genre"


class Fit(models.TextChoices):
    """How well a list fits its place's mood, in words."""

    GOOD = "good"
    FAIR = "fair"
    POOR = "poor"

    @classmethod
    def of(cls, fit: float | None) -> "Fit | None":
        if fit is None:
            return None
        return cls.GOOD if fit >= GOOD_FIT else cls.FAIR if fit >= FAIR_FIT else cls.POOR


class Ranking(models.Model):
    """The top of a place's `curated` list. One row, so a reader never sees half of it."""

    DEPTH = 10

    place = models.OneToOneField(Place, models.CASCADE, related_name="ranking")
    entries = models.JSONField(help_text="[track id, score, reasons], best first.")
    missing = models.TextField(blank=True, help_text="Why there are no entries.")
    rules_stamp = models.CharField(max_length=8, blank=True, help_text="The rules that it follows.")
    withheld = models.JSONField(default=list, help_text="The banned tracks that it would have.")
    cutoff = models.BinaryField(default=b"", help_text="What a track needs in order to change it.")
    fit = models.FloatField(null=True, db_index=True, help_text="Null for a place without tags.")
    approved_fit = models.FloatField(null=True, help_text="That of the approved list.")
    wanted = models.JSONField(default=list, help_text="If the fit is poor: the tags it lacks most.")

    def __str__(self) -> str:
        return f"Ranking of {self.place}"


class StaleMark(models.Model):
    """A note that a place's rankings, or with no place everyone's, no longer fit their inputs.

    A job deletes only the marks that it read before computing, so a change made meanwhile stays.
    """

    # Not foreign keys: a mark outlives what was deleted, and locks no other row.
    place_id = models.BigIntegerField(null=True, db_index=True)
    track_id = models.BigIntegerField(null=True, help_text="With no place: only it changed.")
    is_edit = models.BooleanField(default=False, help_text="The place itself changed: do it first.")

    class Meta:
        indexes = [models.Index(fields=["-is_edit", "id"], name="edits_first")]

    def __str__(self) -> str:
        return f"Stale: {self.place_id or 'every place'}"
