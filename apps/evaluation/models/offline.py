from django.db import models
from django.utils import timezone


class OfflineReport(models.Model):
    """How the methods' lists spread over the catalogue, at one moment."""

    created_at = models.DateTimeField("made", default=timezone.now)
    places = models.PositiveIntegerField()
    tracks = models.PositiveIntegerField()
    list_length = models.PositiveIntegerField()
    figures = models.JSONField(help_text="A `statistics.spread.Spread` for each method.")

    class Meta:
        default_permissions = ["add", "view"]
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Offline report {self.pk}"
