from django.db import models

from apps.catalog.models import Picture, Place


class ImportedPicture(models.Model):
    """A picture that a sheet or the graph names for a place.

    The row outlives the picture, so that what a curator has deleted or changed stays so.
    """

    class Origin(models.TextChoices):
        SHEET = "sheet", "A sheet's address on Wikimedia Commons"
        GRAPH = "graph", "Wikidata"
        ZIP = "zip", "A zip beside a sheet"

    class Status(models.TextChoices):
        WAITING = "waiting"
        FAILED = "failed"
        ADDED = "added"

    place = models.ForeignKey(Place, models.CASCADE, related_name="imported_pictures")
    origin = models.CharField(max_length=10, choices=Origin)
    name = models.CharField(max_length=300, help_text="Of the file, on Commons or in the zip.")
    sha256 = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    problem = models.TextField(blank=True, help_text="Why the last try failed.")
    picture = models.OneToOneField(
        Picture,
        models.SET_NULL,
        null=True,
        related_name="imported",
        help_text="Empty once a curator has changed or deleted it.",
    )

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["place", "name"], name="picture_is_imported_once")
        ]

    def __str__(self) -> str:
        return self.name
