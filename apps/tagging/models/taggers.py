"""What the auto-taggers keep: each file's analysis, and each model that they trained."""

from statistics import fmean
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from apps.catalog.models import Sound
from apps.catalog.playback import Voice
from apps.core.changes import TrackedModel
from apps.core.transactions import locked

# As a profile size, this stands for the mean size of the profiles that people gave.
HUMAN_PROFILE_SIZE = 0


class TaggerName(models.TextChoices):
    DEFAULT = "default", "Default tagger"
    PAPER = "paper", "Paper’s tagger"


MODEL_IN_USE = "model in use"  # The lock under which it changes. There may be no row to lock.


class StoredAnalysis(TrackedModel):
    """One extractor's pass over one audio file. It outlives the track, for a later re-import."""

    audio_hash = models.CharField(max_length=64)
    tagger = models.CharField(max_length=20, choices=TaggerName)
    extractor = models.CharField(max_length=100)
    sound = models.CharField(
        max_length=10, choices=Sound, blank=True, help_text="Empty if the file was unreadable."
    )
    loudness_lufs = models.FloatField(null=True)
    genre = models.CharField(max_length=100, blank=True)
    voice = models.CharField(max_length=20, choices=Voice, blank=True)
    # Last, so that SQLite reads the other columns without passing through it.
    vector = models.BinaryField(null=True, help_text="Little-endian float32, for music only.")

    class Meta:
        verbose_name_plural = "stored analyses"
        constraints = [
            models.UniqueConstraint(fields=["audio_hash", "extractor"], name="analysed_once"),
        ]

    def __str__(self) -> str:
        return f"{self.extractor} of {self.audio_hash[:12]}"


class ModelVersionQuerySet(models.QuerySet["ModelVersion"]):
    def in_use(self) -> "ModelVersion | None":
        return self.filter(status=ModelVersion.Status.IN_USE).first()

    def with_file(self) -> Self:
        return self.exclude(file="")

    def last_used_first(self) -> Self:
        return self.exclude(promoted_at=None).order_by("-promoted_at")


class ModelVersion(models.Model):
    """A trained model and its scores. The one in use also settles which tagger the site uses."""

    class Status(models.TextChoices):
        IN_USE = "in use"
        HELD = "held", "Held back"
        REPLACED = "replaced"

    tagger = models.CharField(max_length=20, choices=TaggerName)
    extractor = models.CharField(max_length=100)
    file = models.FileField(blank=True, help_text="Empty once it has been pruned.")
    tag_ids = models.JSONField(help_text="By word, as the words were spelt when it was trained.")
    labelled_tracks = models.PositiveIntegerField()
    threshold = models.FloatField()
    profile_size = models.FloatField(
        null=True, blank=True, help_text="If set, the threshold gives this many tags a track."
    )

    status = models.CharField(max_length=20, choices=Status, default=Status.HELD)
    chosen_for = models.CharField(
        max_length=64, help_text="A digest of the labels for which no other model need be trained."
    )
    is_applied = models.BooleanField(default=False, help_text="The predictions are this model's.")
    created_at = models.DateTimeField("trained", default=timezone.now)
    promoted_at = models.DateTimeField(null=True, blank=True)

    # Each of the three maps a word to its `cross_validation.Score`, on the same labels and folds.
    scores = models.JSONField(default=dict)
    previous_scores = models.JSONField(default=dict)
    paper_scores = models.JSONField(null=True, blank=True)
    validation = models.CharField(max_length=100, blank=True)
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    gain = models.FloatField(null=True, blank=True, help_text="In ROC-AUC, over the previous one.")

    objects = ModelVersionQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        default_permissions = ["change", "view"]
        constraints = [
            models.UniqueConstraint(
                fields=["status"], condition=Q(status="in use"), name="one_model_is_in_use"
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.pk}"

    @property
    def roc_auc(self) -> float | None:
        return fmean(score["roc_auc"] for score in self.scores.values()) if self.scores else None

    @property
    def can_be_promoted(self) -> bool:
        return bool(self.file) and self.status != self.Status.IN_USE

    @property
    def can_be_compared_with_paper(self) -> bool:
        return bool(self.file and self.scores) and self.tagger != TaggerName.PAPER

    @locked(MODEL_IN_USE)
    def promote(self, *, chosen_for: str) -> None:
        """Put it in use. The next `autotag` job writes its predictions."""
        ModelVersion.objects.filter(status=self.Status.IN_USE).update(status=self.Status.REPLACED)
        self.status, self.promoted_at = self.Status.IN_USE, timezone.now()
        self.chosen_for, self.is_applied = chosen_for, False
        self.save(update_fields=["status", "promoted_at", "chosen_for", "is_applied"])
