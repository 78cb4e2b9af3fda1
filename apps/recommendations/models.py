import uuid

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from apps.catalog.models import Genre, Musician, Place, Track
from apps.recommendations.similarity.scoring.weights import PAPER_WEIGHTS
from apps.tagging.models import Tag


class Method(models.TextChoices):
    CURATED = "curated"
    COMBINED = "combined"
    KNOWLEDGE = "knowledge"
    TAG = "tag"
    AUTO_TAG = "auto_tag", "Auto-tag"
    GENRE = "genre"


STORED_METHODS = [method for method in Method if method != Method.GENRE]


class Ranking(models.Model):
    """The top of one method's list for one place. One row, so a reader never sees half of it."""

    DEPTH = 25

    place = models.ForeignKey(Place, models.CASCADE, related_name="rankings")
    method = models.CharField(max_length=20, choices=Method)
    entries = models.JSONField(help_text="[track id, score, reasons], best first.")
    missing = models.TextField(blank=True, help_text="Why there are no entries.")
    rules_stamp = models.CharField(max_length=8, blank=True, help_text="The rules that it follows.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["place", "method"], name="one_ranking_per_method"),
        ]

    def __str__(self) -> str:
        return f"{self.get_method_display()} ranking of {self.place}"


class StaleMark(models.Model):
    """A note that a place's rankings, or with no place everyone's, no longer fit their inputs.

    A job deletes only the marks that it read before computing, so a change made meanwhile stays.
    """

    # Not a foreign key: a mark is written after commit, when its place may already be gone.
    place_id = models.BigIntegerField(null=True, db_index=True)
    is_edit = models.BooleanField(default=False, help_text="The place itself changed: do it first.")

    class Meta:
        indexes = [models.Index(fields=["-is_edit", "id"], name="edits_first")]

    def __str__(self) -> str:
        return f"Stale: {self.place_id or 'every place'}"


class Revision(models.Model):
    """One row. Processes keep the library in memory for as long as its tokens stay the same."""

    tracks = models.UUIDField(default=uuid.uuid4)
    places = models.UUIDField(default=uuid.uuid4)

    def __str__(self) -> str:
        return f"Revision {self.tracks}"

    @classmethod
    def current(cls) -> "Revision":
        return cls.objects.get_or_create(pk=1)[0]

    @classmethod
    def renew(cls, *tokens: str) -> None:
        cls.objects.update_or_create(pk=1, defaults={token: uuid.uuid4() for token in tokens})


class Measure(models.TextChoices):
    BLENDED = "blended", "Words and audio"
    PAPER = "paper", "Words only"


def weight_field(category: str) -> "models.FloatField[float, float]":
    return models.FloatField(
        default=PAPER_WEIGHTS[category],
        validators=[MinValueValidator(0), MaxValueValidator(1000)],
        help_text=f"The paper’s weight is {PAPER_WEIGHTS[category]}.",
    )


class CategoryWeights(models.Model):
    """One row: how much each category of the game's words counts in two tracks' similarity."""

    genre = weight_field("genre")
    instrument = weight_field("instrument")
    artist = weight_field("artist")
    title = weight_field("title")
    miscellaneous = weight_field("miscellaneous")

    class Meta:
        verbose_name, verbose_name_plural = "weighting", "similarity weights"
        default_permissions = ["change", "view"]
        constraints = [
            models.CheckConstraint(
                condition=~models.Q(**dict.fromkeys(PAPER_WEIGHTS, 0)),
                name="some_category_has_weight",
                violation_error_message="Give at least one category a weight above zero.",
            ),
        ]

    def __str__(self) -> str:
        return ", ".join(f"{category} {weight:g}" for category, weight in self.by_category.items())

    @classmethod
    def current(cls) -> "CategoryWeights":
        return cls.objects.get_or_create(pk=1)[0]

    @property
    def by_category(self) -> dict[str, float]:
        return {category: getattr(self, category) for category in PAPER_WEIGHTS}


class IndexRevision(models.Model):
    """One row, which tells each process how far behind its index for search and similarity is."""

    token = models.UUIDField(default=uuid.uuid4, help_text="A new one calls for a new index.")
    analyses = models.CharField(max_length=50, help_text="The stored analyses that it stands for.")
    word_changes = models.BigIntegerField(default=0, help_text="How many there have been.")

    def __str__(self) -> str:
        return f"Index revision {self.token}"

    @classmethod
    def current(cls) -> "IndexRevision":
        return cls.objects.get_or_create(pk=1)[0]


class WordChange(models.Model):
    """The latest change to one track's words, numbered by `IndexRevision.word_changes`."""

    # Not a foreign key: it is written after commit, when its track may already be gone.
    track_id = models.BigIntegerField(primary_key=True)
    number = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"Change {self.number}, to track {self.track_id}"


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
