from typing import Self

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from apps.catalog.models import Musician, Place, Track, country_choices
from apps.core.changes import TrackedModel
from apps.knowledge.rdf.iris import key_of
from apps.knowledge.rdf.vocabulary import TIES, WHEREABOUTS, YEARS, Relation
from apps.knowledge.spreading.eras import Period
from apps.knowledge.spreading.weights import Weights


class State(models.TextChoices):
    LOADING = "loading"
    LIVE = "live"
    RETIRED = "retired"


class SourceQuerySet(models.QuerySet["Source"]):
    def live(self) -> Self:
        return self.filter(state=State.LIVE)


class Source(models.Model):
    """One reading of a file or a service. Its facts count only while it is live."""

    name = models.CharField(max_length=500)
    origin = models.TextField(blank=True, help_text="The file or address that it was read from.")
    digest = models.CharField(max_length=80, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.LOADING)
    triple_count = models.PositiveBigIntegerField("triples read", default=0)
    fact_count = models.PositiveBigIntegerField("facts kept", default=0)
    written_at = models.DateTimeField("imported", default=timezone.now)

    objects = SourceQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=Q(state=State.LIVE), name="one_live_source_of_a_name"
            ),
        ]

    def __str__(self) -> str:
        return self.name


class Fact(models.Model):
    """Subjects and objects are the keys of `rdf.iris`. Years and kinds are values."""

    source = models.ForeignKey(Source, models.DO_NOTHING, related_name="facts")
    subject = models.TextField()
    relation = models.CharField(max_length=20)
    object = models.TextField(null=True)  # noqa: DJ001 (Null keeps values out of the index.)
    value = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["subject"], name="fact_subject"),
            models.Index(
                fields=["object", "relation"], condition=Q(object__isnull=False), name="fact_object"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.subject} {self.relation} {self.object or self.value}"


class AddedFact(TrackedModel):
    """A curator's own tie from a musician to a place or a city. Neither need be in the graph."""

    musician = models.ForeignKey(Musician, models.CASCADE, related_name="added_facts")
    relation = models.CharField(
        max_length=20,
        choices=[
            (tie.value, tie.value)
            for tie in (*TIES, Relation.NAMED_AFTER)
            if tie is not Relation.CITIZEN_OF
        ],
        default=Relation.PERFORMED_IN.value,
    )
    place = models.ForeignKey(
        Place, models.CASCADE, null=True, blank=True, related_name="added_facts"
    )
    city = models.CharField(
        max_length=200, blank=True, help_text="Instead of a place, and as your places spell it."
    )
    country = models.CharField(
        max_length=2, blank=True, choices=country_choices, help_text="If the city has namesakes."
    )
    public_note = models.CharField(
        max_length=300, blank=True, help_text="A sentence that visitors read after the tie."
    )
    note = models.CharField(
        "source", max_length=300, blank=True, help_text="How you know. Only staff see it."
    )
    # Until a curator saves it, a sheet may change its notes, and an undo may remove it.
    is_imported = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["musician", "relation", "place"], name="fact_is_added_once"
            ),
            models.UniqueConstraint(
                fields=["musician", "relation", "city", "country"],
                condition=Q(place=None),
                name="city_fact_is_added_once",
                violation_error_message="This fact has been added before.",
            ),
            models.CheckConstraint(
                condition=Q(place__isnull=False, city="", country="")
                | (Q(place=None) & ~Q(city="") & ~Q(relation=Relation.NAMED_AFTER.value)),
                name="added_fact_has_one_end",
                violation_error_message="Give a place or a city, and not both. Only a place can "
                "be named after a musician.",
            ),
        ]

    def __str__(self) -> str:
        if self.relation == Relation.NAMED_AFTER:
            return f"{self.place} {self.relation} {self.musician}"
        return f"{self.musician} {self.relation} {self.place or self.city}"


class RejectedFact(TrackedModel):
    """A fact that is ignored, whichever source states it now or later."""

    subject = models.CharField(max_length=600, help_text="The IRI of the musician or place.")
    relation = models.CharField(
        max_length=20,
        choices=[
            (relation.value, relation.value)
            for relation in (
                *TIES,
                *WHEREABOUTS,
                *YEARS,
                Relation.NAMED_AFTER,
                Relation.FIRST_HEARD_IN,
                Relation.STYLE,
                Relation.GENRE,
                Relation.MOVEMENT,
                Relation.CATEGORY,
                Relation.DESCRIBED,
            )
        ],
    )
    object = models.CharField(max_length=600, help_text="An IRI, or a year.")
    note = models.CharField(max_length=300, blank=True, help_text="Why it is wrong.")

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "relation", "object"], name="fact_is_rejected_once"
            ),
        ]

    def __str__(self) -> str:
        return " ".join(self.as_stored)

    @property
    def as_stored(self) -> tuple[str, str, str]:
        return key_of(self.subject), self.relation, key_of(self.object)


class RejectedTie(TrackedModel):
    """A name in a place's texts that is not this musician's, or a title that is not about it."""

    place = models.ForeignKey(Place, models.CASCADE, related_name="rejected_ties")
    musician = models.ForeignKey(
        Musician, models.CASCADE, null=True, blank=True, related_name="rejected_ties"
    )
    track = models.ForeignKey(
        Track, models.CASCADE, null=True, blank=True, related_name="rejected_ties"
    )

    change_keys = ("place_id",)

    class Meta:
        ordering = ["pk"]
        default_permissions = ("add", "delete", "view")
        constraints = [
            models.CheckConstraint(
                condition=Q(musician=None, track__isnull=False)
                | Q(musician__isnull=False, track=None),
                name="rejected_tie_has_one_end",
            ),
            models.UniqueConstraint(fields=["place", "musician"], name="name_is_rejected_once"),
            models.UniqueConstraint(fields=["place", "track"], name="title_is_rejected_once"),
        ]

    def __str__(self) -> str:
        return f"{self.musician or self.track} at {self.place}"


class Subject(models.TextChoices):
    PLACE = "place"
    CITY = "city"
    MUSICIAN = "musician"


class Outcome(models.TextChoices):
    BY_IRI = "iri", "Linked by IRI"
    BY_NAME = "name", "Linked by name"
    BY_CURATOR = "curator", "Decided by a curator"
    REVIEW = "review", "To review"
    ABSENT = "absent", "Not in the graph"


class Link(models.Model):
    """What a musician, a place or a place's city is in the graph."""

    NONE = "none"  # The decision that it is none of the candidates.

    subject = models.CharField("kind", max_length=10, choices=Subject)
    place = models.ForeignKey(Place, models.CASCADE, null=True, related_name="links")
    musician = models.ForeignKey(Musician, models.CASCADE, null=True, related_name="links")

    name = models.CharField(max_length=300)
    outcome = models.CharField(max_length=10, choices=Outcome, db_index=True)
    keys = models.JSONField(default=list)
    candidates = models.JSONField(default=list)
    # All that spreading needs to know of it, and a digest of all that this was worked out from.
    profile = models.JSONField(null=True)
    stamp = models.CharField(max_length=32)

    # Linking never writes these two, so it cannot undo a decision made while it ran.
    decision = models.CharField(max_length=600, blank=True)
    decided_name = models.CharField(max_length=300, blank=True)

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["place", "subject"], name="place_is_linked_once"),
            models.UniqueConstraint(fields=["musician", "subject"], name="musician_is_linked_once"),
        ]

    def __str__(self) -> str:
        return self.name


class Era(TrackedModel):
    name = models.CharField(
        max_length=100, unique=True, help_text="As it reads in a sentence: the Baroque era."
    )
    first_year = models.IntegerField(help_text="Years BCE are negative.")
    last_year = models.IntegerField()
    styles = models.TextField(help_text="Architectural styles, separated by commas.")
    genres = models.TextField(blank=True, help_text="Music of that era, separated by commas.")

    class Meta:
        ordering = ["first_year", "name"]
        constraints = [
            models.CheckConstraint(
                condition=Q(first_year__lt=F("last_year")),
                name="era_begins_before_it_ends",
                violation_error_message="The first year must come before the last.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def period(self) -> Period:
        def listed(text: str) -> tuple[str, ...]:
            return tuple(filter(None, map(str.strip, text.replace("\n", ",").split(","))))

        years = self.first_year, self.last_year
        return Period(self.name, *years, listed(self.styles), listed(self.genres))


class Weighting(TrackedModel):
    """The weights that curators have set. With no row, the defaults hold."""

    values = models.JSONField(default=dict)

    class Meta:
        verbose_name = verbose_name_plural = "weights"
        default_permissions = ("view", "change")
        constraints = [models.CheckConstraint(condition=Q(id=1), name="there_is_one_weighting")]

    def __str__(self) -> str:
        return "Weights"

    @classmethod
    def current(cls) -> Weights:
        return Weights(**(cls.objects.values_list("values", flat=True).first() or {}))
