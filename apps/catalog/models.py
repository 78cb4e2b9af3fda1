import uuid
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any, Self

from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import (
    FileExtensionValidator,
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
)
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone

from apps.catalog import countries, licences, local_names
from apps.catalog.playback import Playable, Rights, Voice
from apps.catalog.policies import Governed, MusicPolicy, Sensitivity
from apps.catalog.years import YearPrecision, show_year
from apps.core.changes import TrackedModel, TrackedQuerySet
from apps.core.names import fold, slug_of
from apps.core.texts import Translatable, add_translation_fields

MAX_GENRES = 20  # Of one track.


class Item(models.Model):
    """What places, tracks and musicians share: where they came from, and what a curator changed."""

    is_demo = models.BooleanField("demo", default=False, editable=False)
    edited = models.JSONField(
        default=list, editable=False, help_text="The fields that a re-import leaves alone."
    )

    class Meta:
        abstract = True

    def mark_edited(self, fields: Iterable[str]) -> None:
        self.edited = sorted({*self.edited, *fields})


def iri_field() -> "models.CharField[str, str]":
    return models.CharField(
        "graph IRI",
        max_length=500,
        blank=True,
        db_index=True,
        help_text="Its address in the knowledge graph. Leave it empty to match by name.",
    )


def musicbrainz_field(help_text: str) -> "models.CharField[str, str]":
    return models.CharField(
        "MusicBrainz id",
        max_length=36,
        blank=True,
        validators=[RegexValidator(r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\Z")],
        help_text=help_text,
    )


def country_choices() -> dict[str, str]:
    return countries.names()


class PlaceQuerySet(TrackedQuerySet["Place"]):
    """Filters by what is in force. The properties of `Governed` say the same of one place."""

    def unchecked(self) -> Self:
        return self.filter(sensitivity="", suggested_sensitivity="")

    def with_sensitivity(self, sensitivity: str) -> Self:
        return self.filter(self._has_sensitivity(sensitivity))

    def with_policy(self, policy: str) -> Self:
        remembers = self._has_sensitivity(Sensitivity.REMEMBRANCE)
        condition = Q(music_policy=policy)
        if policy == MusicPolicy.APPROVED_ONLY:
            condition |= Q(music_policy="") & remembers
        elif policy == MusicPolicy.AUTOMATIC:
            condition |= Q(music_policy="") & ~remembers
        return self.filter(condition)

    def fit_for_tagging(self) -> Self:
        """Leave out those about which passers-by should not be asked whether they feel bouncy."""
        return self.exclude(
            Q(music_policy=MusicPolicy.SILENCE)
            | Q(sensitivity="", suggested_sensitivity="")
            | self._has_sensitivity(Sensitivity.REMEMBRANCE)
        )

    @staticmethod
    def _has_sensitivity(sensitivity: str) -> Q:
        suggested = [sensitivity, ""] if sensitivity == Sensitivity.NONE else [sensitivity]
        return Q(sensitivity=sensitivity) | Q(sensitivity="", suggested_sensitivity__in=suggested)


@add_translation_fields
class Place(Governed, Translatable, Item, TrackedModel):
    name = models.CharField(max_length=300)
    latitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-90), MaxValueValidator(90)]
    )
    longitude = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(-180), MaxValueValidator(180)]
    )
    city = models.CharField(max_length=200, blank=True)
    country = models.CharField(max_length=2, blank=True, choices=country_choices)
    year = models.IntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(-100_000), MaxValueValidator(2200)],
        help_text="When it was built. Years BCE are negative.",
    )
    year_precision = models.CharField(
        max_length=10,
        choices=YearPrecision,
        blank=True,
        help_text="Empty if the year is exact. Otherwise the year only stands for its time.",
    )
    style = models.CharField(max_length=200, blank=True, help_text="Such as Gothic or Art Nouveau.")
    kind = models.CharField(max_length=200, blank=True, help_text="Such as church or memorial.")
    description = models.TextField(blank=True)
    iri = iri_field()
    graph_types = models.TextField(
        blank=True, editable=False, help_text="What the knowledge graph says it is, in words."
    )
    is_published = models.BooleanField(
        "published", default=True, help_text="A draft is seen only in the admin."
    )

    sensitivity = models.CharField(
        max_length=20,
        choices=Sensitivity,
        blank=True,
        help_text="Leave it empty to follow the machine's suggestion.",
    )
    suggested_sensitivity = models.CharField(
        max_length=20,
        choices=Sensitivity,
        blank=True,
        editable=False,
        help_text="Empty until the place has been checked.",
    )
    sensitivity_cues = models.JSONField(
        default=list, editable=False, help_text="The place's own words that led to the suggestion."
    )
    music_policy = models.CharField(
        max_length=20,
        choices=MusicPolicy,
        blank=True,
        help_text="Left empty, it is approved only for remembrance, and otherwise automatic.",
    )
    balance = models.FloatField(
        "balance of feeling and facts",
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="From 0, mood alone, to 1, ties alone. Empty for the site's, under Weights.",
    )

    # Unlike the id, this means the same place on every site that an export reaches.
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    source_id = models.CharField(max_length=200, blank=True, editable=False)
    # Its name and position as last imported: the same row finds it after a curator changed them.
    imported_as = models.TextField(blank=True, editable=False)
    # Shared by the places that one import added, which tells a newer edition from another sheet.
    import_batch = models.UUIDField(null=True, editable=False)
    # The language of its own texts, if the sheet that brought it said so, as `name_fr` does.
    imported_in = models.CharField(max_length=15, blank=True, editable=False)

    change_keys = ("id", "is_published")
    untracked_fields = {"edited", "imported_as", "imported_in", "import_batch", "sensitivity_cues"}

    objects = PlaceQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["name", "pk"]
        indexes = [
            models.Index(fields=["name"], name="place_name"),
            models.Index(fields=["source_id"], name="place_source_id"),
            models.Index(
                fields=["latitude", "longitude"],
                condition=Q(is_published=True),
                name="place_position",
            ),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(latitude=None, longitude=None)
                | Q(latitude__isnull=False, longitude__isnull=False),
                name="place_has_both_coordinates_or_none",
                violation_error_message="Give both latitude and longitude, or neither.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"/places/{self.slug}/"

    @property
    def slug(self) -> str:
        return slug_of(self.name, self.pk)

    @property
    def whereabouts(self) -> str:
        return local_names.whereabouts(self.city, self.country)

    @property
    def year_text(self) -> str:
        return "" if self.year is None else show_year(self.year, self.year_precision)


class PlaceAlias(models.Model):
    """Another way to mean a place: one that was merged into it, or a row that was taken for it."""

    place = models.ForeignKey(Place, models.CASCADE, related_name="aliases")
    former_id = models.BigIntegerField(
        null=True, unique=True, help_text="The id of the place that was merged, as on its signs."
    )
    values = models.JSONField(encoder=DjangoJSONEncoder, help_text="By the fields of a place.")
    import_batch = models.UUIDField(null=True, help_text="The import that brought it.")

    class Meta:
        default_permissions = ()
        verbose_name_plural = "place aliases"
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.values["name"])

    @classmethod
    def of(cls, other: Place, place: Place) -> Self:
        values = {f.name: f.value_from_object(other) for f in Place._meta.concrete_fields}
        former_id, batch = values.pop("id"), values.pop("import_batch")
        values = {name: value for name, value in values.items() if value not in (None, "", {})}
        return cls(place=place, former_id=former_id, values=values, import_batch=batch)

    def as_place(self) -> Place:
        """Return the other place as it was, for comparing and never for saving."""
        fields = (field for field in Place._meta.concrete_fields if field.name in self.values)
        values = {field.attname: field.to_python(self.values[field.name]) for field in fields}
        return Place(pk=self.former_id, import_batch=self.import_batch, **values)


def picture_path(picture: "Picture", file_name: str) -> str:
    return f"pictures/{uuid.uuid4().hex}{PurePath(file_name).suffix.lower()}"


class Picture(TrackedModel):
    place = models.ForeignKey(Place, models.CASCADE, related_name="pictures")
    image = models.ImageField(
        upload_to=picture_path,
        validators=[FileExtensionValidator(["avif", "gif", "jpeg", "jpg", "png", "webp"])],
    )
    scaled_image = models.FileField(
        blank=True,
        editable=False,
        help_text="The copy that leaves the site, without metadata. Empty until it is made.",
    )
    caption = models.CharField(max_length=300, blank=True)
    credit = models.CharField(max_length=300, help_text="Who made it, and under which licence.")

    change_keys = ("place_id",)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.caption or self.credit

    def get_absolute_url(self) -> str:
        return reverse("picture", args=[self.pk])


class Genre(TrackedModel):
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="genre_name_is_unique",
                violation_error_message="There is already a genre with this name.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def key(self) -> str:
        """The same for "Hip Hop", "hip-hop" and "HipHop"."""
        return fold(self.name).replace(" ", "")


class Musician(Item, TrackedModel):
    """A person or a group."""

    name = models.CharField(max_length=300, db_index=True)
    description = models.TextField(blank=True)
    iri = iri_field()
    musicbrainz_id = musicbrainz_field("The last part of their address on musicbrainz.org.")
    born = models.PositiveSmallIntegerField(
        "year of birth", null=True, blank=True, help_text="It tells namesakes apart."
    )
    # The folded name that it was created with, so that imports still find it after a renaming.
    imported_as = models.TextField(editable=False)

    untracked_fields = {"edited", "imported_as"}

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.imported_as = self.imported_as or fold(self.name)
        super().save(*args, **kwargs)


class Alias(models.Model):
    """The name of a musician that was merged into another, by which the survivor is found."""

    musician = models.ForeignKey(Musician, models.CASCADE, related_name="aliases")
    name = models.TextField()

    class Meta:
        default_permissions = ()
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class Sound(models.TextChoices):
    MUSIC = "music"
    SPEECH = "speech"
    SILENCE = "silence"
    SHORT = "short", "Too short"
    CUT_SHORT = "cut short", "Cut short"


class TrackQuerySet(TrackedQuerySet["Track"]):
    def cleared(self) -> Self:
        """The tracks whose audio may leave the admin today. `Track.is_cleared` says the same."""
        return self.filter(self._is_cleared())

    def not_cleared(self) -> Self:
        return self.exclude(self._is_cleared())

    @staticmethod
    def _is_cleared() -> Q:
        granted = Q(rights=Rights.CLEARED) | Q(rights=Rights.BY_LICENCE, licence_is_open=True)
        return granted & (Q(rights_until=None) | Q(rights_until__gte=timezone.localdate()))

    def music(self) -> Self:
        """Leave out speech, silence, and what is too short or was cut short."""
        return self.filter(sound=Sound.MUSIC)

    def instrumental(self) -> Self:
        """Only those known to have no voice. `Track.is_instrumental` says the same."""
        return self.filter(
            Q(voice=Voice.INSTRUMENTAL) | Q(voice="", suggested_voice=Voice.INSTRUMENTAL)
        )

    def of_genres(self, genres: Iterable[Any]) -> Self:
        """Those that have any of these genres, as their main one or as another."""
        others = OtherGenre.objects.filter(genre__in=genres).values("track")
        return self.filter(Q(genre__in=genres) | Q(pk__in=others))

    def with_unconfirmed_licence(self) -> Self:
        return self.filter(licence="").exclude(claimed_licence="")

    def with_credits(self) -> Self:
        """Read their musicians and their genres with them."""
        credits = Credit.objects.select_related("musician").defer("musician__description")
        return self.select_related("genre").prefetch_related(
            models.Prefetch("credits", credits),
            models.Prefetch("other_genres", OtherGenre.objects.select_related("genre")),
        )


class Track(Playable, Item, TrackedModel):
    title = models.CharField(max_length=500, db_index=True)
    musicians = models.ManyToManyField(Musician, through="Credit", related_name="tracks")
    genre = models.ForeignKey(Genre, models.PROTECT, null=True, blank=True, related_name="tracks")
    album = models.CharField(max_length=500, blank=True)
    year = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="When it was recorded or released."
    )
    isrc = models.CharField(
        "ISRC",
        max_length=12,
        blank=True,
        validators=[RegexValidator(r"^[A-Z]{2}[A-Z0-9]{3}[0-9]{7}\Z")],
        help_text="The recording's code, without hyphens, such as GBAYE6900531.",
    )
    musicbrainz_id = musicbrainz_field("The last part of the recording's address there.")
    cover = models.FileField(
        blank=True, editable=False, help_text="The picture in its file, without metadata."
    )

    audio = models.FileField(editable=False, max_length=200)
    audio_hash = models.CharField(max_length=64, unique=True, editable=False)
    # Of the sound without its tags. Both are empty until audio from before 0.3.0 has been read.
    sound_hash = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    opening_hash = models.CharField(max_length=64, blank=True, db_index=True, editable=False)
    playable_audio = models.FileField(
        editable=False, max_length=200, help_text="The same file, or a copy that browsers play."
    )
    file_name = models.CharField(max_length=500, db_index=True, editable=False)
    duration_s = models.FloatField(editable=False)
    is_synthesised = models.BooleanField(
        "synthesised", default=False, help_text="Rendered from a score, not performed."
    )

    # Found by analysis.
    sound = models.CharField(
        max_length=10,
        choices=Sound,
        default=Sound.MUSIC,
        help_text="Only music is recommended. Your choice outranks the analysis.",
    )
    voice = models.CharField(
        max_length=20, choices=Voice, blank=True, help_text="Leave it empty to follow the analysis."
    )
    suggested_voice = models.CharField(
        max_length=20, choices=Voice, blank=True, editable=False, help_text="Empty if unknown."
    )
    loudness_lufs = models.FloatField("loudness (LUFS)", null=True, editable=False)
    suggested_genre = models.ForeignKey(
        Genre, models.SET_NULL, null=True, editable=False, related_name="+"
    )

    rights = models.CharField(max_length=20, choices=Rights, default=Rights.BY_LICENCE)
    licence = models.CharField(
        max_length=300, blank=True, help_text="Public domain, CC0, CC BY and CC BY-SA are open."
    )
    claimed_licence = models.CharField(
        max_length=300,
        blank=True,
        editable=False,
        help_text="What its file says. Anyone can write that, so it clears nothing.",
    )
    licence_is_open = models.BooleanField(default=False, editable=False)
    rights_until = models.DateField(
        null=True, blank=True, help_text="The last day on which it may be played."
    )
    attribution = models.TextField(
        blank=True, help_text="Leave it empty to credit the title, musicians and licence."
    )

    untracked_fields = {"edited", "sound_hash", "opening_hash"}

    objects = TrackQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["title", "pk"]

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.licence_is_open = licences.is_open(self.licence)
        super().save(*args, **kwargs)

    def discard_audio(self) -> None:
        """Delete the files that this instance names, unless a stored track still has them."""
        alike = Q(audio_hash=self.audio_hash)
        if self.sound_hash:
            alike |= Q(sound_hash=self.sound_hash)
        in_use = Track.objects.filter(alike).values_list("audio", "playable_audio", "cover")
        names = {str(self.audio), str(self.playable_audio), str(self.cover)}
        for name in names.difference([""], *in_use):
            self.audio.storage.delete(name)

    @property
    def musician_names(self) -> list[str]:
        return list(dict.fromkeys(credit.musician.name for credit in self.credits.all()))

    @property
    def genre_names(self) -> list[str]:
        """The main one first."""
        others = (other.genre for other in self.other_genres.all())
        return list(dict.fromkeys(genre.name for genre in (self.genre, *others) if genre))

    @property
    def cover_path(self) -> str | None:
        return reverse("cover", args=[self.pk]) if self.cover else None

    @property
    def public_cover_path(self) -> str | None:
        return self.cover_path if self.is_cleared else None


class OtherGenreQuerySet(TrackedQuerySet["OtherGenre"]):
    def additional(self) -> Self:
        """Leave out any that has since become its track's main genre."""
        return self.exclude(track__genre=F("genre"))


class OtherGenre(TrackedModel):
    """A genre that a track has besides its main one."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="other_genres")
    genre = models.ForeignKey(Genre, models.PROTECT, related_name="other_uses")

    change_keys = ("track_id",)

    objects = OtherGenreQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        default_permissions = ()  # Whoever may change the track may change these.
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["track", "genre"], name="other_genre_is_unique"),
        ]

    def __str__(self) -> str:
        return str(self.genre)


class Role(models.TextChoices):
    COMPOSER = "composer"
    PERFORMER = "performer"


class Credit(TrackedModel):
    track = models.ForeignKey(Track, models.CASCADE, related_name="credits")
    musician = models.ForeignKey(Musician, models.PROTECT, related_name="credits")
    role = models.CharField(max_length=20, choices=Role, default=Role.PERFORMER)

    change_keys = ("track_id",)

    class Meta:
        ordering = ["role", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["track", "musician", "role"], name="credit_is_unique"),
        ]

    def __str__(self) -> str:
        return f"{self.musician} ({self.role})"
