from django.db import models

from apps.catalog.models import Place


class TextVector(models.Model):
    """What the text model made of a name, a kind, a style or a sentence."""

    key = models.CharField(
        max_length=32, unique=True, help_text="A hash of the text and the encoder's version."
    )
    vector = models.BinaryField(help_text="Little-endian 16-bit floats.")

    def __str__(self) -> str:
        return self.key


class SensitivityCheck(models.Model):
    """What a place's suggested sensitivity rests on."""

    place = models.OneToOneField(Place, models.CASCADE, related_name="sensitivity_check")
    digest = models.CharField(max_length=32, help_text="Of the place's texts as they were checked.")
    by_model = models.BooleanField(help_text="Otherwise by the word list alone.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Check of place {self.place_id}"
