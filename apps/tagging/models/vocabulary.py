from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models.functions import Lower


class TagQuerySet(models.QuerySet["Tag"]):
    def active(self) -> Self:
        return self.filter(is_retired=False)


class Tag(models.Model):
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
        "self", blank=True, help_text="A track with an opposite of a place's tag is played last."
    )
    is_retired = models.BooleanField(
        "retired", default=False, help_text="No longer offered or used. Its votes are kept."
    )

    objects = TagQuerySet.as_manager()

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

    @property
    def word(self) -> str:
        """What the learners call it. What they know of the paper's words outlives a renaming."""
        return self.installed_as or self.name
