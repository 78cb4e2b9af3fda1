"""What curators overrule and approve."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models

from apps.catalog.models import Genre, Musician, Place, Track, country_choices
from apps.catalog.queries import spelt_like
from apps.core.changes import TrackedModel, TrackedQuerySet
from apps.recommendations.scopes import Scope
from apps.tagging.models import Tag


class RuleQuerySet(TrackedQuerySet["Rule"]):
    def holding_at(self, place: Place) -> list["Rule"]:
        return self.throughout(Scope.of_place(place))

    def throughout(self, scope: Scope) -> list["Rule"]:
        """Return the rules that hold in all of the scope, the narrowest first."""
        rules = self.filter(models.Q(place=None) | models.Q(place=scope.place_id))
        holding = [rule for rule in rules.select_related("place") if rule.scope.contains(scope)]
        return sorted(holding, key=lambda rule: (not rule.place_id, rule.scope.breadth))


class Rule(TrackedModel):
    """A curator's pin or ban of a track, a musician, a genre or a tag.

    It holds at one place, or at all that have its kind, city and country, whichever it names.
    """

    TARGETS = ("track", "musician", "genre", "tag")

    class Kind(models.TextChoices):
        PIN = "pin"
        BAN = "ban"

    kind = models.CharField(max_length=3, choices=Kind)
    place = models.ForeignKey(
        Place,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="rules",
        help_text="One place. For many, leave it empty.",
    )
    place_kind = models.CharField(
        "kind of place", max_length=200, blank=True, default="", help_text="Such as castle."
    )
    city = models.CharField(max_length=200, blank=True, default="")
    country = models.CharField(max_length=2, blank=True, default="", choices=country_choices)
    track = models.ForeignKey(Track, models.CASCADE, null=True, blank=True, related_name="rules")
    musician = models.ForeignKey(
        Musician, models.CASCADE, null=True, blank=True, related_name="rules"
    )
    genre = models.ForeignKey(Genre, models.CASCADE, null=True, blank=True, related_name="rules")
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, blank=True, related_name="rules")
    position = models.PositiveSmallIntegerField(
        default=1, help_text="Pins play from the lowest number up; of equals, the earliest first."
    )
    reason = models.CharField(max_length=300, help_text="For other curators. It is not published.")
    note = models.CharField(
        "public note",
        max_length=300,
        blank=True,
        default="",
        help_text="For a pin: a sentence that visitors and apps are given as the first reason.",
    )
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField("created", auto_now_add=True)

    change_keys = ("kind", "track_id", "place_id", "place_kind", "city", "country")
    untracked_fields = {"reason", "author"}

    objects = RuleQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["position", "pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(track__isnull=False, musician=None, genre=None, tag=None)
                | models.Q(track=None, musician__isnull=False, genre=None, tag=None)
                | models.Q(track=None, musician=None, genre__isnull=False, tag=None)
                | models.Q(track=None, musician=None, genre=None, tag__isnull=False),
                name="rule_has_one_target",
                violation_error_message="Choose exactly one track, musician, genre or tag.",
            ),
            models.CheckConstraint(
                condition=models.Q(place=None) | models.Q(place_kind="", city="", country=""),
                name="rule_is_for_one_place_or_many",
                violation_error_message="Choose one place, or a kind, city or country, not both.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.target} {self.where}"

    def clean(self) -> None:
        """Refuse a rule that would do nothing. One that stands may still be reworded or moved."""
        if self.target is None:
            return
        alike = Rule.objects.filter(kind=self.kind, place=self.place, **self._targets)
        same = [rule for rule in alike if rule.scope == self.scope]
        if self in same:
            return
        for twin in same:
            raise ValidationError(f"This rule is already here: {twin} ({twin.reason}).")
        if self.tag and self.tag.is_retired:
            raise ValidationError(f"“{self.tag}” is retired, so no track has it.")
        if self.kind == self.Kind.PIN and (bans := self.bans_against()):
            raise ValidationError(
                f"A ban outranks this pin: {bans[0]} ({bans[0].reason}). Delete the ban first."
            )

    def bans_against(self) -> list["Rule"]:
        """Return the bans that take all of this pin's tracks away, wherever it holds."""
        covering = models.Q(**self._targets)
        if track := self.track:
            from apps.tagging.profiles import profile_of  # It needs numpy.

            covering |= models.Q(musician__in=track.musicians.all())
            covering |= models.Q(genre__in=[track.genre_id])
            covering |= models.Q(genre__in=track.other_genres.values("genre"))
            covering |= models.Q(tag__in=[entry.tag for entry in profile_of(track)])
        return Rule.objects.filter(covering, kind=self.Kind.BAN).throughout(self.scope)

    def pins_overruled(self) -> list["Rule"]:
        """Return the pins of this ban's target, or of its musician's or its genre's tracks."""
        if self.kind != self.Kind.BAN:
            return []
        covered = models.Q(**self._targets)
        covered |= models.Q(track__musicians__in=[self.musician_id])
        covered |= models.Q(track__genre__in=[self.genre_id])
        covered |= models.Q(track__other_genres__genre__in=[self.genre_id])
        pins = Rule.objects.filter(covered, kind=self.Kind.PIN).distinct()
        return [pin for pin in pins.select_related("place") if self.scope.contains(pin.scope)]

    def places(self) -> models.QuerySet[Place]:
        """Return the places at which it holds."""
        if self.place_id:
            return Place.objects.filter(pk=self.place_id)
        places = Place.objects.filter(country=self.country) if self.country else Place.objects.all()
        for field, text in [("kind", self.place_kind), ("city", self.city)]:
            if text:
                places = places.filter(spelt_like(field, text))
        return places

    @property
    def scope(self) -> Scope:
        if self.place:
            return Scope.of_place(self.place)
        return Scope.of(None, self.city, self.place_kind, self.country)

    @property
    def where(self) -> str:
        """Return "at Wawel", "at every castle in Kraków, Poland", "in Poland" or "everywhere"."""
        if self.place:
            return f"at {self.place}"
        area = ", ".join(filter(None, [self.city, self.country and self.get_country_display()]))
        parts = [self.place_kind and f"at every {self.place_kind}", area and f"in {area}"]
        return " ".join(filter(None, parts)) or "everywhere"

    @property
    def _targets(self) -> dict[str, models.Model | None]:
        return {name: getattr(self, name) for name in self.TARGETS}

    @property
    def target(self) -> Track | Musician | Genre | Tag | None:
        return self.track or self.musician or self.genre or self.tag


class Listing(models.Model):
    """The state of a place's default list: how it last changed, and what a curator approved."""

    LENGTH = 10

    place = models.OneToOneField(Place, models.CASCADE, primary_key=True, related_name="listing")
    has_tags = models.BooleanField(default=False)
    latest_ids = models.JSONField(default=list)
    previous_ids = models.JSONField(default=list)
    changed_at = models.DateTimeField("changed", null=True)

    approved = models.JSONField(null=True, help_text="Entries, as in a ranking.")
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    approved_at = models.DateTimeField("approved", null=True)
    needs_review = models.BooleanField(default=False, db_index=True)

    # What is served, approved or not, so that the admin can ask who plays where.
    tracks = models.ManyToManyField(Track, related_name="listings")

    class Meta:
        verbose_name = "approved list"
        default_permissions = ["change", "view"]

    def __str__(self) -> str:
        return f"Music for {self.place}"

    @property
    def served_ids(self) -> list[int]:
        return self.latest_ids if self.approved is None else [entry[0] for entry in self.approved]
