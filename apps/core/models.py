import uuid
from datetime import timedelta

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse

from apps.core.changes import TrackedModel
from apps.core.languages import choices as language_choices
from apps.core.languages import known as known_languages
from apps.core.storage.integrity import checksum_in


class SiteIdentity(TrackedModel):
    """What the site calls itself and offers. With no row, the defaults hold: see identity.py."""

    name = models.CharField(
        max_length=60, default="placemusic", help_text="It heads every public page and sign."
    )
    logo = models.FileField(upload_to="identity", max_length=200, blank=True)
    colour = models.CharField(
        max_length=7,
        blank=True,
        validators=[RegexValidator(r"\A#[0-9a-f]{6}\Z", "Give a colour such as #c8102e.")],
        help_text="Such as #c8102e. It is made darker or lighter where text needs that.",
    )
    main_language = models.CharField(
        max_length=15,
        choices=language_choices,
        default="en",
        help_text="For signs, and for visitors whose own language is not offered.",
    )
    languages = models.JSONField(default=list, blank=True)  # Codes. With none, all are offered.
    imprint_url = models.URLField("imprint", max_length=500, blank=True)
    privacy_url = models.URLField("privacy policy", max_length=500, blank=True)
    accessibility_url = models.URLField("accessibility statement", max_length=500, blank=True)
    has_game = models.BooleanField(
        "game", default=True, help_text="Off, it also stops the studies in which people play."
    )
    has_survey = models.BooleanField("tagging survey", default=True)
    has_song_search = models.BooleanField(
        "song search", default=True, help_text="With each song’s own page."
    )
    embed_origins = models.TextField(
        "websites that may embed the player",
        blank=True,
        help_text="One a line, such as https://www.example.org. With none, no website may.",
    )

    class Meta:
        verbose_name = verbose_name_plural = "site identity"
        default_permissions = ("view", "change")
        constraints = [
            models.CheckConstraint(condition=models.Q(id=1), name="there_is_one_site_identity")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def offered_languages(self) -> list[str]:
        """Return their codes, the main one first. One whose file has gone is left out."""
        chosen = {self.main_language, *self.languages}
        known = list(known_languages())
        offered = [code for code in known if code in chosen or not self.languages] or known
        return sorted(offered, key=lambda code: code != self.main_language)

    @property
    def colours_url(self) -> str:
        return reverse("colours", args=[self.colour[1:]]) if self.colour else ""

    @property
    def has_legal_links(self) -> bool:
        return bool(self.imprint_url or self.privacy_url or self.accessibility_url)

    @property
    def logo_url(self) -> str:
        """Another logo has another address, so browsers may keep it."""
        return reverse("logo", args=[checksum_in(str(self.logo))]) if self.logo else ""


class Submission(models.Model):
    """A form that was saved lately. Sent again, it is answered again but not saved again."""

    KEPT_FOR = timedelta(days=1)

    digest = models.CharField(max_length=64, primary_key=True)
    object_id = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Submission {self.digest}"


class Revision(models.Model):
    """A change to a subject. The tokens of a subject's rows, mostly one, are its version."""

    token = models.UUIDField(primary_key=True, default=uuid.uuid4)
    subject = models.CharField(max_length=50, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Revision {self.token} of {self.subject}"


class ArrayFile(models.Model):
    """Arrays that a job worked out from the catalogue, for every process to map."""

    name = models.CharField(max_length=50, primary_key=True)
    layout = models.PositiveSmallIntegerField(help_text="Code for another layout passes it over.")
    version = models.CharField(max_length=32, help_text="Of the subjects that it was made from.")
    file = models.FileField(max_length=200)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Arrays for {self.name}"
