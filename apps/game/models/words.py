"""The words that the game has collected, and curators' rulings on them."""

from django.core.exceptions import ValidationError
from django.db import models

from apps.catalog.models import Track
from apps.core.changes import TrackedModel
from apps.game import word_match
from apps.game.categories import Category
from apps.game.readings import Glossary


def category_field() -> "models.CharField[str, str]":
    return models.CharField(max_length=20, choices=[(c.value, c.label) for c in Category])


def word_field(*names: str, help_text: str = "") -> "models.CharField[str, str]":
    return models.CharField(*names, max_length=word_match.MAX_WORD_LENGTH, help_text=help_text)


class TrackWord(TrackedModel):
    """A word that independent players agree on. `apps.game.word_counts` derives it from guesses."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="words")
    category = category_field()
    key = models.TextField(db_index=True, help_text="Its form for comparing.")
    label = word_field("word")
    count = models.PositiveIntegerField(help_text="How many pairs of players gave it.")

    change_keys = ("track_id",)

    class Meta:
        verbose_name = "word"
        default_permissions = ["view"]
        constraints = [
            models.UniqueConstraint(fields=["track", "category", "key"], name="word_is_unique"),
        ]

    def __str__(self) -> str:
        return self.label


class Recount(models.Model):
    """A request to derive a track's words again. Each change makes one, so none is missed."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Recount of {self.track}"


class Synonym(models.Model):
    word = word_field(help_text="Case, accents, spacing and plurals need no synonym.")
    means = word_field(help_text="The word that it matches, and is counted as.")

    class Meta:
        ordering = ["means", "word"]

    def __str__(self) -> str:
        return f"{self.word} → {self.means}"

    def clean(self) -> None:
        others = Synonym.objects.exclude(pk=self.pk).values_list("word", "means")
        synonyms = {word_match.key(word): means for word, means in others}
        own_key = word_match.key(self.word)
        if own_key in synonyms:
            raise ValidationError({"word": f"It already means “{synonyms[own_key]}”."})
        meaning = Glossary(synonyms).read(self.means)
        if self.word and meaning and meaning.key == own_key:
            raise ValidationError("These two already count as one word.")


class Block(models.Model):
    class Kind(models.TextChoices):
        WORD = "word", "A word, wherever it is typed"
        NICKNAME = "nickname", "A nickname only"
        ALLOWED = "allowed", "Allowed, although the default list or another block covers it"

    text = word_field(help_text="However it is spelt, and in any phrase that holds it.")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.WORD)

    class Meta:
        ordering = ["text"]
        constraints = [
            models.UniqueConstraint(
                fields=["text", "kind"],
                name="block_is_unique",
                violation_error_message="This is already in the list.",
            ),
        ]

    def __str__(self) -> str:
        return self.text
