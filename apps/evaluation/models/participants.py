"""Who took part, what they were asked, and what they answered."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.crypto import get_random_string

from apps.evaluation.models.studies import Stimulus, Study
from apps.game.models import Player

UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
GENRES = "genres"  # The task that asks for favourites. It cannot be skipped, and judges nothing.


def new_pseudonym() -> str:
    return f"P-{get_random_string(8, UNMISTAKABLE)}"


def new_completion_code() -> str:
    return "-".join(get_random_string(4, UNMISTAKABLE) for _ in range(3))


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    pseudonym = models.CharField(max_length=10, default=new_pseudonym, unique=True)
    key_hash = models.CharField(
        max_length=64, editable=False, help_text="Of the secret in their cookie and private link."
    )
    address_hash = models.CharField(max_length=64, blank=True, editable=False)
    is_preview = models.BooleanField(default=False, help_text="Nothing of theirs counts.")
    player = models.OneToOneField(Player, models.SET_NULL, null=True, related_name="+")
    completion_code = models.CharField(max_length=14, blank=True, db_index=True)
    consented_at = models.DateTimeField("consented", default=timezone.now)
    finished_at = models.DateTimeField("finished", null=True)

    class Meta:
        default_permissions = ["delete", "view"]
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "key_hash"], name="one_participant_per_key"),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def tagger(self) -> str:
        return f"participant {self.pseudonym}"


class Step(models.Model):
    """One page for one participant. It is dealt once, so a reload shows the same."""

    class Status(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        WITHDRAWN = "withdrawn"  # Its place or one of its tracks may no longer be shown.

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="steps")
    number = models.PositiveIntegerField()
    task = models.CharField(max_length=20)
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, null=True, related_name="steps")
    dealt = models.JSONField(default=dict, help_text="What chance decided for this participant.")
    answer = models.JSONField(default=dict)
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    dealt_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["participant", "number"], name="step_is_unique"),
            models.UniqueConstraint(
                fields=["participant"], condition=Q(status="open"), name="one_step_is_open"
            ),
        ]

    def __str__(self) -> str:
        return f"Step {self.number}"

    @property
    def is_answered(self) -> bool:
        return self.status == self.Status.ANSWERED

    @property
    def content(self) -> dict:
        return self.stimulus.content if self.stimulus else {}


class Hearing(models.Model):
    """One track on one step's page. The browser knows it only by its position."""

    step = models.ForeignKey(Step, models.CASCADE, related_name="hearings")
    position = models.PositiveSmallIntegerField()
    track_id = models.BigIntegerField(help_text="No foreign key: an answer outlives its track.")
    label = models.TextField()
    duration_s = models.FloatField()
    methods = models.JSONField(default=list, help_text="Those that chose it.")
    required_s = models.FloatField(default=0)
    fetched_at = models.DateTimeField(null=True, help_text="When its audio was first asked for.")
    listened_s = models.FloatField(default=0)

    class Meta:
        default_permissions = ()
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(fields=["step", "position"], name="hearing_is_unique"),
        ]

    def __str__(self) -> str:
        return self.label
