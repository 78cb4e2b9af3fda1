from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.urls import reverse

from apps.catalog.models import Place
from apps.core import languages
from apps.core.changes import TrackedModel
from apps.core.storage.integrity import checksum_in
from apps.core.texts import english_name_of
from apps.guides.models.walks import Walk

MAX_TEXT_LENGTH = 20_000


def recording_path(introduction: "Introduction", file_name: str) -> str:
    return f"introductions/{uuid4().hex}.mp3"


class Introduction(TrackedModel):
    """A curator's voice, heard before a place's music. With a walk, it is for that walk's stop.

    It names no `Stop`, since a walk's stops are replaced whenever it is saved.
    """

    place = models.ForeignKey(Place, models.CASCADE, related_name="introductions")
    walk = models.ForeignKey(
        Walk, models.CASCADE, null=True, blank=True, related_name="introductions"
    )
    language = models.CharField(max_length=15, choices=languages.choices)
    audio = models.FileField(upload_to=recording_path, max_length=200, editable=False)
    duration_s = models.FloatField(editable=False)
    text = models.TextField(
        max_length=MAX_TEXT_LENGTH, help_text="What is said, for those who cannot listen."
    )

    change_keys = ("place_id", "walk_id")

    class Meta:
        verbose_name = "spoken introduction"
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["place", "language"],
                condition=Q(walk=None),
                name="one_introduction_per_place_and_language",
            ),
            models.UniqueConstraint(
                fields=["walk", "place", "language"],
                name="one_introduction_per_stop_and_language",
            ),
        ]

    def __str__(self) -> str:
        return f"Introduction to {self.place} in {english_name_of(self.language)}"

    @property
    def audio_path(self) -> str:
        """Another recording has another address, so that a saved walk can tell."""
        edition = checksum_in(str(self.audio))
        return reverse("introduction", args=[self.pk], query={"v": edition})
