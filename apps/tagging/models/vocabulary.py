from typing import Any, Self

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Lower

from apps.core.changes import TrackedModel, TrackedQuerySet


class TagQuerySet(TrackedQuerySet["Tag"]):
    def active(self) -> Self:
        return self.filter(is_retired=False)

    def spellings(self) -> list[tuple[str, int]]:
        """Return (word, id) for the words merged into these tags, and then for their own names."""
        merged = self.filter(merged_words__isnull=False).values_list("merged_words__name", "pk")
        return [*merged, *self.values_list("name", "pk")]


class Tag(TrackedModel):
    """A word that can describe both a place and a track."""

    class Group(models.TextChoices):
        EMOTION = "emotion"
        PHYSICAL = "physical"

    name = models.CharField(
        max_length=50,
        validators=[
            RegexValidator("[;,|]", "Sheets separate tags by ; , and |.", inverse_match=True)
        ],
    )
    installed_as = models.CharField(max_length=50, blank=True, editable=False)
    group = models.CharField(max_length=20, choices=Group, default=Group.EMOTION)
    opposites = models.ManyToManyField(
        "self", blank=True, help_text="A track with an opposite of a place's tag is left out."
    )
    is_retired = models.BooleanField(
        "retired", default=False, help_text="No longer offered or used. Its votes are kept."
    )

    objects = TagQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="tag_name_is_unique",
                violation_error_message="There is already a tag with this name.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if other := Tag.objects.exclude(pk=self.pk).filter(installed_as=self.word).first():
            raise ValidationError({"name": f"This word is already here, as “{other}”."})
        if self.is_retired and Tag.objects.active().filter(pk=self.pk).exclude(rules=None).exists():
            rules = "; ".join(map(str, self.rules.all()[:5]))
            raise ValidationError(
                f"Retiring it would end its pins and bans: {rules}. Delete them first, or merge it "
                "into another tag, which takes them over."
            )

    @property
    def word(self) -> str:
        """What the learners call it. What they know of the paper's words outlives a renaming."""
        return self.installed_as or self.name


class MergedWord(models.Model):
    """The name of a tag that was merged into another, by which imports find the survivor."""

    tag = models.ForeignKey(Tag, models.CASCADE, related_name="merged_words")
    name = models.CharField(max_length=50)

    class Meta:
        default_permissions = ()
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Translation(TrackedModel):
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="translations")
    language = models.CharField(
        max_length=35,
        validators=[
            RegexValidator(
                r"\A[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8})*\Z", "Give a code, such as de or pt-BR."
            )
        ],
        help_text="A code, such as de or pt-BR.",
    )
    name = models.CharField(max_length=50)

    class Meta:
        ordering = ["language"]
        constraints = [
            models.UniqueConstraint(fields=["tag", "language"], name="one_word_per_language"),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.language})"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.clean()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.language = self.language.lower().replace("_", "-")
