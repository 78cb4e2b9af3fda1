from django.db import models

from apps.catalog.models import Track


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
