"""The game in the admin: its games, its players and its words."""

from collections import Counter
from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from import_export.admin import ImportExportMixin
from import_export.formats.base_formats import CSV

from apps.core.admin import ModelAdmin
from apps.core.read_only import ReadOnly
from apps.game import moderation
from apps.game.models import Block, Game, Guess, Lobby, Player, Synonym, TrackWord
from apps.game.resources import AlreadyRead, BlockResource, RulingImportForm, SynonymResource


class MayRule:
    """The permissions that actions ask for."""

    def has_block_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.add_block")

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.add_synonym")

    def has_retract_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("game.change_player")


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


MOST_MERGED_AT_ONCE = 50


class WordsAdmin(ReadOnly, MayRule, ModelAdmin):
    """A list of words to merge or block. A ruling holds for every track."""

    word_field: str
    actions = ["merge", "block"]
    list_display_links = None

    @admin.action(description="Merge into one word", permissions=["merge"])
    def merge(self, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponse | None:
        words = [w for w, _ in Counter(rows.values_list(self.word_field, flat=True)).most_common()]
        if not 2 <= len(words) <= MOST_MERGED_AT_ONCE:
            advice = f"Select between 2 and {MOST_MERGED_AT_ONCE} different words."
            self.message_user(request, advice, messages.WARNING)
        elif (into := request.POST.get("into", "")) in words:
            moderation.merge(words, into)
            self.message_user(request, f"They now count as “{into}”. Undo it under Synonyms.")
        else:
            context = {"title": "Merge words", "words": words, "rows": rows}
            return render(
                request, "game/merge.html", self.admin_site.each_context(request) | context
            )
        return None

    @admin.action(description="Block", permissions=["block"])
    def block(self, request: HttpRequest, rows: QuerySet[Any]) -> None:
        words = set(rows.values_list(self.word_field, flat=True))
        moderation.block(words, Block.Kind.WORD)
        self.message_user(request, f"{len(words)} blocked. Undo it under Blocks.")


@admin.register(TrackWord)
class TrackWordAdmin(WordsAdmin):
    word_field = "label"
    list_display = ["label", "category", "count", "track"]
    list_filter = ["category"]
    list_select_related = ["track"]
    search_fields = ["label", "track__title"]
    ordering = ["key", "-count"]


@admin.register(Guess)
class GuessAdmin(WordsAdmin):
    word_field = "text"
    fields = list_display = ["text", "category", "points", "track", "player", "variant"]
    list_filter = ["category", "round__game__variant"]
    list_select_related = ["player", "round__track", "round__game"]
    search_fields = ["text", "round__track__title", "player__nickname"]

    @admin.display
    def track(self, guess: Guess) -> str:
        return guess.round.track.title

    @admin.display
    def variant(self, guess: Guess) -> str:
        return guess.round.game.variant


class RulingAdmin(ImportExportMixin, ModelAdmin):
    import_form_class = RulingImportForm
    import_formats = [AlreadyRead]
    export_formats = [CSV]
    skip_import_confirm = skip_export_form = True
    to_encoding = "utf-8-sig"  # Without the mark, Excel garbles every accent.

    def has_import_permission(self, request: HttpRequest) -> bool:
        return self.has_add_permission(request)

    def get_urls(self) -> list[URLPattern]:
        """Leave out the step that confirms an import."""
        return [url for url in super().get_urls() if "process_import" not in (url.name or "")]

    def process_dataset(self, dataset: Any, form: Any, request: HttpRequest, **kwargs: Any) -> Any:
        with moderation.changing_glossary():
            return form.resource.import_sheet(form.sheet, retain_instance_in_row_result=True)

    def save_model(self, *args: Any, **kwargs: Any) -> None:
        with moderation.changing_glossary():
            super().save_model(*args, **kwargs)

    def delete_model(self, *args: Any, **kwargs: Any) -> None:
        with moderation.changing_glossary():
            super().delete_model(*args, **kwargs)

    def delete_queryset(self, *args: Any, **kwargs: Any) -> None:
        with moderation.changing_glossary():
            super().delete_queryset(*args, **kwargs)


@admin.register(Synonym)
class SynonymAdmin(RulingAdmin):
    resource_classes = [SynonymResource]
    list_display = search_fields = ["word", "means"]


@admin.register(Block)
class BlockAdmin(RulingAdmin):
    resource_classes = [BlockResource]
    list_display = ["text", "kind"]
    list_filter = ["kind"]
    search_fields = ["text"]
