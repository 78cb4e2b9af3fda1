"""What listeners say of the music that they heard at a place."""

from django.db import models

from apps.catalog.models import Place, Track


class Feedback(models.Model):
    """The answers about one track at one place, and what they do to its score."""

    place = models.ForeignKey(Place, models.CASCADE, related_name="feedback")
    track = models.ForeignKey(Track, models.CASCADE, related_name="feedback")
    suits = models.PositiveIntegerField(default=0)
    does_not_suit = models.PositiveIntegerField(default=0)
    callers = models.PositiveIntegerField(
        "independent callers", default=0, help_text="An API key or a visitor's address is one."
    )
    shift = models.FloatField(default=0, help_text="What is added to its `curated` score here.")
    answered_at = models.DateTimeField("last answer", auto_now=True, db_index=True)

    class Meta:
        verbose_name_plural = "feedback"
        default_permissions = ["delete", "view"]
        constraints = [
            models.UniqueConstraint(fields=["place", "track"], name="one_feedback_per_track"),
        ]

    def __str__(self) -> str:
        return f"Feedback on {self.track} at {self.place}"


class Opinion(models.Model):
    """One listener's answer."""

    feedback = models.ForeignKey(Feedback, models.CASCADE, related_name="opinions")
    caller = models.CharField(max_length=100)
    listener = models.CharField(max_length=64, help_text="A keyed hash.")
    suits = models.BooleanField()

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["feedback", "caller", "listener"], name="one_opinion"),
        ]

    def __str__(self) -> str:
        return "Suits" if self.suits else "Does not suit"
