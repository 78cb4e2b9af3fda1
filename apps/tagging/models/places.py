from django.db import models


class TextVector(models.Model):
    """What the text model made of a name, a kind, a style or a description."""

    key = models.CharField(
        max_length=32, unique=True, help_text="A hash of the text and the encoder's version."
    )
    vector = models.BinaryField(help_text="Little-endian 16-bit floats.")

    def __str__(self) -> str:
        return self.key
