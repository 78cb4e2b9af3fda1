"""Studies with their stimuli, and the reports that need no listeners."""

import secrets
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from apps.catalog.models import Place
from apps.core.identity import current_identity
from apps.game.models import Lobby
from apps.recommendations.models import Method
from apps.search.models import Measure

MAX_STIMULI = 500
PREVIEW = "preview"
PAPER_METHODS = [Method.GENRE, Method.KNOWLEDGE, Method.TAG, Method.AUTO_TAG, Method.COMBINED]
CONSENT = gettext_noop(
    "We study how people hear music. Taking part is voluntary, and you may stop at any time. "
    "Your answers may be published as statistics, and may be used to improve this site’s music."
)


class Kind(models.TextChoices):
    """Each names a package in `apps.evaluation.kinds`."""

    SUITING = "suiting", "Does this music suit this place?"
    TAGS = "tags", "Are the predicted tags right?"
    LIKENESS = "likeness", "Are these songs alike?"
    BLACKLIST = "blacklist", "Does the blacklist help?"


# As in the papers: how many stimuli a study has, and about how many each participant met.
PAPER_SIZES = {Kind.SUITING: (25, 10), Kind.TAGS: (123, 10), Kind.LIKENESS: (32, 4)}


def paper_methods() -> list[str]:
    return [method.value for method in PAPER_METHODS]


def new_seed() -> int:
    return secrets.randbits(31)


def size_field(name: str, help_text: str) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(
        name,
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_STIMULI)],
        help_text=help_text,
    )


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    title = models.CharField(max_length=200, help_text="Participants see it, so give nothing away.")
    slug = models.SlugField(unique=True, help_text="The end of the link to give to participants.")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.SUITING)
    consent = models.TextField(
        default=CONSENT, help_text="What participants agree to. The page adds what is stored."
    )
    contact = models.CharField(max_length=300, blank=True, help_text="Whom participants may ask.")
    is_supervised = models.BooleanField(
        "supervised",
        default=False,
        help_text="You know that each participant is another person, even on one network or "
        "computer. Otherwise one address gives the catalogue one vote.",
    )

    methods = models.JSONField(default=paper_methods, blank=True)
    places = models.ManyToManyField(
        Place, blank=True, related_name="+", help_text="Leave it empty to draw them at random."
    )
    size = size_field(
        "stimuli", "How many to draw. By default the papers’ 25 places, 123 tracks or 32 pairs."
    )
    size_each = size_field("stimuli for each participant", "By default 10, or 4 pairs.")
    listening_s = models.PositiveSmallIntegerField(
        "listening required (seconds)",
        default=0,
        validators=[MaxValueValidator(300)],
        help_text="For each track. Listening time is recorded even if none is required.",
    )
    measure = models.CharField(
        max_length=20,
        choices=Measure,
        default=Measure.BLENDED,
        help_text="The paper’s is words only, which needs tracks that players have described.",
    )
    play_minutes = models.PositiveSmallIntegerField(
        "minutes of each game",
        default=20,
        validators=[MaxValueValidator(120)],
        help_text="Only the time in rounds counts. With 0, one round is enough.",
    )

    state = models.CharField(max_length=20, choices=State, default=State.DRAFT, editable=False)
    seed = models.PositiveIntegerField(default=new_seed, editable=False)
    frozen = models.JSONField(default=dict, editable=False, help_text="What all stimuli share.")
    notes = models.JSONField(default=list, editable=False, help_text="On drawing the stimuli.")
    frozen_at = models.DateTimeField(null=True, editable=False)
    lobbies = models.ManyToManyField(Lobby, related_name="+", editable=False)
    erased = models.PositiveIntegerField("participants erased", default=0, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])

    def url_of(self, name: str, *args: int, is_preview: bool, **query: str) -> str:
        """A preview has addresses of its own, so that the link to share always shows the study."""
        query |= {PREVIEW: "1"} if is_preview else {}
        return reverse(name, args=[self.slug, *args], query=query)

    def clean(self) -> None:
        if self.kind == Kind.SUITING and len(self.methods or ()) < 2:
            raise ValidationError("Choose at least two methods to compare.")

    @property
    def shown_consent(self) -> str:
        """Our own text is translated. A researcher's is shown as they wrote it."""
        return gettext(CONSENT) if self.consent == CONSENT else self.consent

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def lacks_game(self) -> bool:
        """Its participants play the game, and the site has switched that off."""
        return self.kind == Kind.BLACKLIST and not current_identity().has_game

    @property
    def stimuli_wanted(self) -> int:
        return self.size or PAPER_SIZES[Kind(self.kind)][0]

    @property
    def stimuli_each(self) -> int:
        return self.size_each or PAPER_SIZES[Kind(self.kind)][1]

    def design(self) -> list[Any]:
        """Return all that the drawing of its stimuli depends on."""
        place_ids = sorted(self.places.values_list("pk", flat=True))
        return [self.kind, self.methods, place_ids, self.size, self.measure]


class Stimulus(models.Model):
    """A place, a track, a pair or a list, as it was when its study opened.

    It holds names and ids, not foreign keys, so that no change to the catalogue touches an answer.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli")
    label = models.TextField()
    group = models.CharField(max_length=20, blank=True)
    track_ids = models.JSONField(default=list, help_text="The tracks that it cannot do without.")
    content = models.JSONField(default=dict)

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        verbose_name_plural = "stimuli"

    def __str__(self) -> str:
        return self.label


class OfflineReport(models.Model):
    """How the methods' lists spread over the catalogue, at one moment."""

    created_at = models.DateTimeField("made", default=timezone.now)
    places = models.PositiveIntegerField()
    tracks = models.PositiveIntegerField()
    list_length = models.PositiveIntegerField()
    figures = models.JSONField(help_text="A `statistics.spread.Spread` for each method.")

    class Meta:
        default_permissions = ["add", "view"]
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Offline report {self.pk}"
