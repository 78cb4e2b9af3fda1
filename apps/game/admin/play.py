from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from apps.core.admin import ModelAdmin
from apps.core.read_only import ReadOnly
from apps.game import moderation
from apps.game.admin.base import MayRule
from apps.game.models import Block, Game, Lobby, Player


@admin.register(Lobby)
class LobbyAdmin(ModelAdmin):
    list_display = ["name", "address", "variant", "has_stand_ins", "is_supervised", "is_open"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Lobby]:
        """A private lobby is run by its study, whose terms must not change."""
        return super().get_queryset(request).filter(is_private=False)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []  # Players' sockets and invitations hold it.

    @admin.display
    def address(self, lobby: Lobby) -> str:
        return format_html('<a href="{0}">{0}</a>', lobby.get_absolute_url())


@admin.register(Game)
class GameAdmin(ReadOnly, ModelAdmin):
    list_display = ["__str__", "team", "score", "status", "variant", "had_stand_in", "created_at"]
    list_filter = ["status", "variant", "had_stand_in", "lobby"]
    search_fields = ["players__nickname"]
    fields = ["team", "lobby", "variant", "status", "score", "created_at"]
    change_form_after_template = "game/rounds.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Game]:
        return super().get_queryset(request).defer("state").prefetch_related("players")

    @admin.display
    def team(self, game: Game) -> str:
        return " & ".join(map(str, game.players.all()))


@admin.register(Player)
class PlayerAdmin(ReadOnly, MayRule, ModelAdmin):
    list_display = ["__str__", "words", "network", "counts", "created_at"]
    list_display_links = None
    list_filter = ["is_retracted"]
    search_fields = ["nickname", "=id", "^address_hash"]
    ordering = ["-pk"]
    actions = ["retract", "restore", "block_nickname"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Player]:
        return super().get_queryset(request).annotate(guess_count=Count("guesses"))

    @admin.display(ordering="guess_count")
    def words(self, player: Any) -> str:
        guesses = reverse("admin:game_guess_changelist", query={"player__id__exact": player.pk})
        return format_html('<a href="{}">{} typed</a>', guesses, player.guess_count)

    @admin.display(boolean=True)
    def counts(self, player: Player) -> bool:
        return not player.is_retracted

    @admin.display(ordering="address_hash")
    def network(self, player: Player) -> str:
        """Enough of the hash to see which players share an address."""
        return player.address_hash[:8]

    @admin.action(description="Retract all their contributions", permissions=["retract"])
    def retract(self, request: HttpRequest, players: QuerySet[Player]) -> None:
        changed = moderation.set_retracted(players, is_retracted=True)
        self.message_user(request, f"{changed} retracted, with their words, votes and scores.")

    @admin.action(description="Restore their contributions", permissions=["retract"])
    def restore(self, request: HttpRequest, players: QuerySet[Player]) -> None:
        changed = moderation.set_retracted(players, is_retracted=False)
        self.message_user(request, f"{changed} restored.")

    @admin.action(description="Block their nicknames", permissions=["block"])
    def block_nickname(self, request: HttpRequest, players: QuerySet[Player]) -> None:
        nicknames = {player.nickname for player in players} - {""}
        moderation.block(nicknames, Block.Kind.NICKNAME)
        self.message_user(request, f"{len(nicknames)} blocked. Undo it under Blocks.")
