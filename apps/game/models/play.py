"""Who played, where, on what, and what they typed."""

from django.conf import settings
from django.db import models
from django.urls import reverse

from apps.catalog.models import Track
from apps.game.models.words import category_field, word_field

PUBLIC_SLUG = "public"


class Variant(models.TextChoices):
    FULL = "full", "Full game"
    CONTROL = "control", "Control: fixed points, no blacklist"


class Lobby(models.Model):
    """Players meet only those who came by the same address. A study has lobbies of its own."""

    name = models.CharField(max_length=100)
    slug = models.SlugField(unique=True, help_text="The end of the address to give to players.")
    variant = models.CharField(
        max_length=20,
        choices=Variant,
        default=Variant.FULL,
        help_text="Words from control games are kept out of search, similarity and tags.",
    )
    has_stand_ins = models.BooleanField(
        "replays and bots", default=True, help_text="Turn it off for human partners only."
    )
    is_supervised = models.BooleanField(
        "supervised",
        default=False,
        help_text="You know that each browser is another person, even on one network.",
    )
    is_open = models.BooleanField("open", default=True)
    is_private = models.BooleanField(
        default=False, editable=False, help_text="It has no page, and admits only those invited."
    )

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "lobbies"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("play") if self.is_public else reverse("play", args=[self.slug])

    @property
    def leaderboard_path(self) -> str:
        return reverse("leaderboard", args=[] if self.is_public else [self.slug])

    @property
    def is_public(self) -> bool:
        return self.slug == PUBLIC_SLUG

    @classmethod
    def at(cls, slug: str) -> "Lobby | None":
        lobby = cls.objects.filter(slug=slug, is_private=False).first()
        if lobby is None and slug == PUBLIC_SLUG:
            lobby, _ = cls.objects.get_or_create(slug=slug, defaults={"name": "Public"})
        return lobby

    @classmethod
    def open_at(cls, slug: str) -> "Lobby | None":
        lobby = cls.at(slug)
        return lobby if lobby and lobby.is_open else None


class Player(models.Model):
    """A guest's browser, or a user who is signed in."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    nickname = models.CharField(max_length=20, blank=True)
    address_hash = models.CharField(max_length=64, db_index=True, editable=False)
    is_retracted = models.BooleanField(
        "retracted", default=False, help_text="None of their words, votes or scores count."
    )
    created_at = models.DateTimeField("first seen", auto_now_add=True)

    class Meta:
        default_permissions = ["change", "view"]

    def __str__(self) -> str:
        return f"{self.nickname or 'Guest'} #{self.pk}"


class Clip(models.Model):
    """A stretch of a track, cut and waiting to be played."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="clips")
    offset_s = models.FloatField(default=0)
    file = models.FileField(blank=True, help_text="Empty if the track gave no audible clip.")
    created_at = models.DateTimeField(auto_now_add=True)
    retired_at = models.DateTimeField(null=True, help_text="Since when it is no longer dealt.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.track} from {self.offset_s:.0f} s"


class Game(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting", "Waiting for a partner"
        RUNNING = "running"
        OVER = "over"

    lobby = models.ForeignKey(Lobby, models.PROTECT, related_name="games")
    variant = models.CharField(max_length=20, choices=Variant)
    players = models.ManyToManyField(Player, related_name="games")
    status = models.CharField(max_length=20, choices=Status, default=Status.WAITING, db_index=True)
    score = models.PositiveIntegerField(default=0, db_index=True, help_text="Of finished rounds.")
    pair_score = models.PositiveIntegerField(
        default=0, db_index=True, help_text="What two people scored with each other."
    )
    had_stand_in = models.BooleanField("had a replay or a bot", default=False)
    created_at = models.DateTimeField("began", auto_now_add=True)

    version = models.PositiveIntegerField(default=0, editable=False)
    state = models.TextField(editable=False, help_text="An `apps.game.engine.state.State`.")

    class Meta:
        default_permissions = ["view"]

    def __str__(self) -> str:
        return f"Game {self.pk}"

    def rounds_with_guesses(self) -> "models.QuerySet[Round]":
        rounds = self.rounds.select_related("track").prefetch_related("guesses__player")
        return rounds.order_by("number")


class Round(models.Model):
    """A finished round. The one in play lives in its game's state."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    track = models.ForeignKey(Track, models.CASCADE, related_name="rounds")
    clip = models.ForeignKey(Clip, models.SET_NULL, null=True, related_name="rounds")
    offset_s = models.FloatField()
    duration_s = models.FloatField()
    partner = models.CharField(max_length=20, help_text="A human, a replay or a bot.")
    outcome = models.CharField(max_length=20)
    points = models.PositiveIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["game", "number"], name="round_is_unique")]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Guess(models.Model):
    """A word that a person typed. What replays and bots say is never stored here."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="guesses")
    player = models.ForeignKey(Player, models.CASCADE, related_name="guesses")
    address_hash = models.CharField(
        max_length=64, blank=True, help_text="Empty for someone who always counts separately."
    )
    category = category_field()
    text = word_field("word")
    key = models.TextField(db_index=True, help_text="Of the text itself, whatever it means.")
    at_s = models.FloatField("seconds in")
    points = models.PositiveIntegerField(help_text="What its match earned the team.")

    class Meta:
        verbose_name_plural = "guesses"
        default_permissions = ["view"]

    def __str__(self) -> str:
        return self.text
