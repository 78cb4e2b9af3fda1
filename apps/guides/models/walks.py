from itertools import groupby
from operator import attrgetter

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from apps.catalog.models import Item, Place
from apps.core.changes import TrackedManager, TrackedModel, TrackedQuerySet
from apps.core.names import slug_of
from apps.core.texts import Translatable, add_translation_fields

MIN_SPEED_KM_H, DEFAULT_SPEED_KM_H, MAX_SPEED_KM_H = 1, 4.5, 30
DEFAULT_VISIT_S = 5 * 60
MAX_VISIT_S = 4 * 3600


@add_translation_fields
class Walk(Translatable, Item, TrackedModel):
    """Places to visit in order. Its music is never stored: see `playlists.playlist_for`."""

    name = models.CharField(max_length=300)
    description = models.TextField(blank=True)
    is_published = models.BooleanField(
        "published", default=True, help_text="A draft is seen only in the admin."
    )
    speed_km_h = models.FloatField(
        "walking speed (km/h)",
        default=DEFAULT_SPEED_KM_H,
        validators=[MinValueValidator(MIN_SPEED_KM_H), MaxValueValidator(MAX_SPEED_KM_H)],
    )
    route = models.JSONField(
        default=list,
        editable=False,
        help_text="[latitude, longitude] pairs. With none, the walk goes straight between stops.",
    )

    change_keys = ("id", "is_published")
    untracked_fields = {"edited"}

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/walks/{self.slug}/"

    @property
    def slug(self) -> str:
        return slug_of(self.name, self.pk)

    def public_stops(self) -> list["Stop"]:
        """A place that would follow itself, as in A, B, A without B, is one stop."""
        public = (stop for stop in self.stops.all() if stop.is_public)
        runs = groupby(public, attrgetter("place_id"))
        return [max(run, key=attrgetter("visit_s")) for _, run in runs]


class StopManager(TrackedManager["Stop"]):
    IS_PUBLIC = models.Q(place__is_published=True, place__latitude__isnull=False)

    def get_queryset(self) -> TrackedQuerySet["Stop"]:
        return super().get_queryset().select_related("place")  # A stop is nothing without it.

    def public(self) -> models.QuerySet["Stop"]:
        return self.filter(self.IS_PUBLIC)

    def hidden(self) -> models.QuerySet["Stop"]:
        return self.exclude(self.IS_PUBLIC)


class Stop(TrackedModel):
    walk = models.ForeignKey(Walk, models.CASCADE, related_name="stops")
    place = models.ForeignKey(Place, models.CASCADE, related_name="stops")
    position = models.PositiveSmallIntegerField()
    visit_s = models.PositiveIntegerField(
        default=DEFAULT_VISIT_S,
        validators=[MaxValueValidator(MAX_VISIT_S)],
        help_text="How long the visit takes, in seconds. With 0 the walk only passes by.",
    )

    change_keys = ("walk_id",)

    objects = StopManager()  # type: ignore[misc]

    class Meta:
        default_permissions = ()
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["walk", "position"], name="one_stop_per_position"),
        ]

    def __str__(self) -> str:
        return f"{self.place}, on the walk {self.walk}"

    @property
    def is_public(self) -> bool:
        """A draft is left out of its walks, and so is a place that has lost its position."""
        return self.place.is_published and self.place.latitude is not None


class LostStop(models.Model):
    """A place that a walk has stopped passing. It may be gone, so this does not point at it."""

    walk = models.ForeignKey(Walk, models.CASCADE, related_name="lost_stops")
    place_id = models.BigIntegerField()
    place_name = models.TextField()
    is_dismissed = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()
        ordering = ["walk_id", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["walk", "place_id"], name="stop_is_lost_once"),
        ]

    def __str__(self) -> str:
        return f"{self.place_name}, once on the walk {self.walk}"
