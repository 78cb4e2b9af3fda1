from collections import Counter
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.core.admin import ModelAdmin
from apps.core.read_only import ReadOnly
from apps.game import moderation
from apps.game.admin.base import MayRule
from apps.game.models import Block, Guess, Synonym, TrackWord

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


class RulingAdmin(ModelAdmin):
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
    list_display = search_fields = ["word", "means"]


@admin.register(Block)
class BlockAdmin(RulingAdmin):
    list_display = ["text", "kind"]
    list_filter = ["kind"]
    search_fields = ["text"]
