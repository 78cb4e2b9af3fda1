import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from apps.catalog.models import Place
from apps.recommendations.similarity.scoring.weights import PAPER_WEIGHTS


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
