"""What awaits a reviewer: the queue's order, and likely duplicates."""

from django.db import models
from django.db.models import Q

from apps.catalog.models import Track
from apps.tagging.models.evidence import Evidence, one_per_item


class Question(Evidence):
    """An item with tags that only a machine vouches for, and how much an answer is worth."""

    priority = models.FloatField()

    class Meta:
        default_permissions = ()
        constraints = one_per_item("question")
        indexes = [
            models.Index(
                fields=["-priority", kind],
                condition=Q(**{f"{kind}__isnull": False}),
                name=f"{kind}_questions_in_order",
            )
            for kind in ("place", "track")
        ]

    def __str__(self) -> str:
        return f"Question on {self.item}"


class Fingerprint(models.Model):
    """What a track sounds like in any encoding, and which tracks it may duplicate."""

    class Likeness(models.TextChoices):
        SOUND = "sound", "Sounds the same"
        DETAILS = "details", "Same title, musicians and length"

    track = models.OneToOneField(Track, models.CASCADE, primary_key=True)
    bits = models.BinaryField(help_text="Empty if the audio is silent, brief or unreadable.")
    group = models.BigIntegerField(
        null=True, db_index=True, help_text="The lowest id among the tracks that are alike."
    )
    likeness = models.CharField(max_length=10, choices=Likeness, blank=True)
    is_dismissed = models.BooleanField(
        default=False, help_text="A curator has said that it belongs beside the others."
    )

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Fingerprint of {self.track}"
