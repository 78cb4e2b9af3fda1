from datetime import date, datetime, time, timedelta
from typing import Literal

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from apps.catalog.models import country_choices
from apps.core.names import slug_of
from apps.guides.models.walks import Walk


def end_of(day: date) -> datetime:
    """Return when a day is over, in the site's time zone: rights go by that."""
    return timezone.make_aware(datetime.combine(day + timedelta(days=1), time.min))


class Bundle(models.Model):
    """A walk or a city as a zip. Only `bundles.availability` knows whether it may be handed out."""

    FOLDER = "bundles"
    LOCK = "bundles"  # Held while one is looked for, counted against the limit, and added.

    walk = models.OneToOneField(Walk, models.CASCADE, null=True, blank=True, related_name="bundle")
    city = models.CharField(max_length=200, blank=True)
    country = models.CharField(
        max_length=2,
        blank=True,
        choices=country_choices,
        help_text="Needed only if cities in several countries have this name.",
    )
    tracks_per_place = models.PositiveSmallIntegerField(
        default=5,
        validators=[MinValueValidator(1), MaxValueValidator(10)],
        help_text="For a city. A walk's bundle holds its playlist.",
    )
    asked_on = models.DateField(
        "last asked for",
        null=True,
        editable=False,
        help_text="Only if an app made it. Then it is deleted once apps have stopped asking.",
    )

    # The job writes the rest.
    file = models.FileField(upload_to=FOLDER, max_length=200, editable=False)
    version = models.PositiveIntegerField(default=0, editable=False)
    size_bytes = models.PositiveBigIntegerField(default=0, editable=False)
    sha256 = models.CharField("SHA-256", max_length=64, editable=False)
    built_at = models.DateTimeField("built", null=True, editable=False)
    expires_on = models.DateField(
        null=True, editable=False, help_text="The last day on which it may be played."
    )
    holdings = models.JSONField(
        default=list, editable=False, help_text="Each place: [id, track ids, [picture id, file]s]."
    )
    recordings = models.JSONField(
        default=list, editable=False, help_text="The files of its spoken introductions."
    )
    policies = models.JSONField(
        default=dict, editable=False, help_text="By place id, the limits that it was built under."
    )
    digest = models.CharField(
        max_length=64, editable=False, help_text="Of what it holds, without its dates."
    )
    failure = models.TextField(editable=False, help_text="Why it could not be built.")

    class Meta:
        verbose_name = "offline bundle"
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(walk=None) ^ Q(city=""),
                name="bundle_is_of_a_walk_or_a_city",
                violation_error_message="Choose a walk or a city, but not both.",
            ),
            models.UniqueConstraint(
                fields=["city", "country"], condition=Q(walk=None), name="one_bundle_per_city"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.walk.name if self.walk else self.city

    @property
    def local_name(self) -> str:
        return self.walk.local_name if self.walk else self.city

    @property
    def kind(self) -> Literal["walk", "city"]:
        return "walk" if self.walk_id else "city"

    @property
    def peers(self) -> models.QuerySet["Bundle"]:
        """Those that share its limits. Anyone can get at an app's key, so apps have their own."""
        return Bundle.objects.exclude(pk=self.pk).filter(asked_on__isnull=self.asked_on is None)

    @property
    def file_name(self) -> str:
        return f"{slug_of(self.name, self.pk)}-v{self.version}.zip"
