"""The weights of song similarity, and the parts of its index."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy

from apps.catalog.models import Place, Track
from apps.game.models import TrackWord
from apps.search.scoring.weights import PAPER_WEIGHTS

TRACKS_READ_AT_ONCE, WORDS_READ_AT_ONCE = 5000, 30_000
PLACES_READ_AT_ONCE = 5000


class Measure(models.TextChoices):
    BLENDED = "blended", gettext_lazy("Words and audio")
    PAPER = "paper", gettext_lazy("Words only")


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

    @classmethod
    def in_force(cls) -> dict[str, float]:
        """For readers, which must not write the row."""
        return (cls.objects.first() or cls()).by_category

    @property
    def by_category(self) -> dict[str, float]:
        return {category: getattr(self, category) for category in PAPER_WEIGHTS}


class IndexPart(models.TextChoices):
    """A part of the search index. Its value names its arrays and their subject."""

    NAMES = "search-names", "titles and names"
    WORDS = "search-words", "the game’s words"
    VECTORS = "search-vectors", "the tracks’ sound"
    QUALITIES = "search-qualities", "what is heard in the tracks"
    SLUGS = "search-slugs", "the places’ addresses"

    def is_large(self) -> bool:
        """Would a request notice the time that reading it takes?"""
        if self == self.SLUGS:
            return Place.objects.order_by()[PLACES_READ_AT_ONCE:].exists()
        rows = TrackWord.objects.all() if self == self.WORDS else Track.objects.all()
        most = WORDS_READ_AT_ONCE if self == self.WORDS else TRACKS_READ_AT_ONCE
        return rows.order_by()[most:].exists()
