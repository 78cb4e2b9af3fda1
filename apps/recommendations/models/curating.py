"""What curators overrule and approve."""

from django.conf import settings
from django.db import models

from apps.catalog.models import Genre, Musician, Place, Track
from apps.tagging.models import Tag


class Rule(models.Model):
    """A curator's pin or ban of a track, a musician, a genre or a tag, here or everywhere."""

    TARGETS = ("track", "musician", "genre", "tag")

    class Kind(models.TextChoices):
        PIN = "pin"
        BAN = "ban"

    kind = models.CharField(max_length=3, choices=Kind)
    place = models.ForeignKey(
        Place,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="rules",
        help_text="Leave it empty for every place.",
    )
    track = models.ForeignKey(Track, models.CASCADE, null=True, blank=True, related_name="rules")
    musician = models.ForeignKey(
        Musician, models.CASCADE, null=True, blank=True, related_name="rules"
    )
    genre = models.ForeignKey(Genre, models.CASCADE, null=True, blank=True, related_name="rules")
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, blank=True, related_name="rules")
    position = models.PositiveSmallIntegerField(
        default=1, help_text="Pins play from the lowest number up; of equals, the earliest first."
    )
    reason = models.CharField(max_length=300, help_text="For other curators. It is not published.")
    note = models.CharField(
        "public note",
        max_length=300,
        blank=True,
        default="",
        help_text="For a pin: a sentence that visitors and apps are given as the first reason.",
    )
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField("created", auto_now_add=True)

    class Meta:
        ordering = ["position", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(track__isnull=False, musician=None, genre=None, tag=None)
                | models.Q(track=None, musician__isnull=False, genre=None, tag=None)
                | models.Q(track=None, musician=None, genre__isnull=False, tag=None)
                | models.Q(track=None, musician=None, genre=None, tag__isnull=False),
                name="rule_has_one_target",
                violation_error_message="Choose exactly one track, musician, genre or tag.",
            ),
        ]

    def __str__(self) -> str:
        where = f"at {self.place}" if self.place else "everywhere"
        return f"{self.get_kind_display()} {self.target} {where}"

    @property
    def target(self) -> Track | Musician | Genre | Tag | None:
        return self.track or self.musician or self.genre or self.tag


class Listing(models.Model):
    """The state of a place's default list: how it last changed, and what a curator approved."""

    LENGTH = 10

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True, related_name="listing")
    has_tags = models.BooleanField(default=False)
    latest_ids = models.JSONField(default=list)
    previous_ids = models.JSONField(default=list)
    changed_at = models.DateTimeField("changed", null=True)

    approved = models.JSONField(null=True, help_text="Entries, as in a ranking.")
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    approved_at = models.DateTimeField("approved", null=True)
    needs_review = models.BooleanField(default=False, db_index=True)

    # What is served, approved or not, so that the admin can ask who plays where.
    tracks = models.ManyToManyField(Track, related_name="listings")

    class Meta:
        verbose_name = "approved list"
        default_permissions = ["change", "view"]

    def __str__(self) -> str:
        return f"Music for {self.place}"

    @property
    def served_ids(self) -> list[int]:
        return self.latest_ids if self.approved is None else [entry[0] for entry in self.approved]
