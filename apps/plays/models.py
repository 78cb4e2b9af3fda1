from django.db import models

from apps.catalog.models import Place, Track
from apps.guides.models import Walk


class DailyCount(models.Model):
    """A day's plays of a track at a place, or its scans of a place's or a walk's signs.

    Rows are only ever summed, so a merge may leave two for the same day, place and track.
    """

    day = models.DateField()
    place = models.ForeignKey(Place, models.SET_NULL, null=True, related_name="+")
    walk = models.ForeignKey(Walk, models.SET_NULL, null=True, related_name="+")
    track = models.ForeignKey(Track, models.SET_NULL, null=True, related_name="+")
    scans = models.PositiveIntegerField(default=0)
    plays = models.PositiveIntegerField(default=0)
    # What each was when it was deleted: see descriptions.py.
    former_place = models.JSONField(null=True)
    former_walk = models.JSONField(null=True)
    former_track = models.JSONField(null=True)

    class Meta:
        verbose_name = verbose_name_plural = "scans and plays"
        default_permissions = ("view",)
        indexes = [models.Index(fields=["day", "place"], name="count_by_day_and_place")]

    def __str__(self) -> str:
        return f"Scans and plays of {self.day}"


class Receipt(models.Model):
    """The random id of an event that has been counted, so that it can be sent again."""

    id = models.UUIDField(primary_key=True)
    day = models.DateField(db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Receipt {self.pk}"
