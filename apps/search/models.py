"""The weights of song similarity, and what keeps its index current."""

import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from apps.search.scoring.weights import PAPER_WEIGHTS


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
        app_label = "recommendations"  # Its admin address and its permissions have this label.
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

    class Meta:
        app_label = "recommendations"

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

    class Meta:
        app_label = "recommendations"

    def __str__(self) -> str:
        return f"Change {self.number}, to track {self.track_id}"
