from datetime import timedelta
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.core import languages
from apps.core.exceptions import ExpectedError
from apps.core.identity import requires
from apps.game import clips, matchmaking, players
from apps.game.categories import Category
from apps.game.engine.points import FORBIDDEN_AFTER
from apps.game.forms import NicknameForm
from apps.game.glossary import load_glossary
from apps.game.leaderboard import best_teams
from apps.game.models import Game, Lobby
from apps.game.models.play import PUBLIC_SLUG
from apps.game.store import Copy
from apps.game.translations import translations
from apps.game.word_match import MAX_WORD_LENGTH

CATEGORY_NAMES = {
    Category.GENRE: gettext_lazy("Genre"),
    Category.INSTRUMENT: gettext_lazy("Instrument"),
    Category.ARTIST: gettext_lazy("Artist"),
    Category.TITLE: gettext_lazy("Title"),
    Category.MISCELLANEOUS: gettext_lazy("Miscellaneous"),
}


@requires("has_game")
@never_cache
@require_safe
def play(request: HttpRequest, slug: str = PUBLIC_SLUG) -> HttpResponse:
    lobby, player = Lobby.open_at(slug), players.player_of(request)
    context = game_context(request, lobby) | {"nickname": player.nickname if player else ""}
    return render(request, "game/play.html", context, status=200 if lobby else 404)


def game_context(request: HttpRequest, lobby: Lobby | None) -> dict[str, Any]:
    """Return what game/play.html needs, here or in a page that extends it."""
    player_id = players.player_id_in(request.session, lobby)
    return {
        "lobby": lobby,
        "has_music": clips.playable_tracks().exists(),
        "is_in_game": bool(lobby and matchmaking.game_in_play(player_id, lobby.pk)),
        "categories": CATEGORY_NAMES,
        "vocabulary": translations().words_in(languages.active()),
        "round_s": settings.GAME_ROUND_S,
        "forbidden_after": FORBIDDEN_AFTER,
        "max_word_length": MAX_WORD_LENGTH,
    }


@requires("has_game")
@require_POST
def enrol(request: HttpRequest) -> HttpResponse:
    form = NicknameForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"reason": form.errors["nickname"][0]}, status=400)
    try:
        players.enrol(request, form.cleaned_data["nickname"])
    except ExpectedError as error:
        return JsonResponse({"reason": str(error)}, status=429)
    return HttpResponse(status=204)


@requires("has_game")
@require_safe
def clip(request: HttpRequest, game_id: int, serial: int) -> HttpResponse:
    """Send a round's clip to one of its players, with nothing that tells it from any other."""
    game = get_object_or_404(Game.objects.select_related("lobby"), pk=game_id)
    state, player_id = Copy.of(game).state, players.player_id_in(request.session, game.lobby)
    is_seated = player_id in {seat.player_id for seat in state.humans}
    if not is_seated or (current := state.dealt(serial)) is None:
        raise Http404
    if (playable := clips.playable_clip(current.deal.clip_id)) is None:
        raise Http404
    # Sent whole, since a file's own date and ETag would be the same each time that it is played.
    with playable.file.open() as file:
        headers = {"Cache-Control": "no-store"}
        return HttpResponse(file.read(), content_type="audio/mpeg", headers=headers)


@requires("has_game")
@never_cache
@require_safe
def leaderboard(request: HttpRequest, slug: str = PUBLIC_SLUG) -> HttpResponse:
    if (lobby := Lobby.at(slug)) is None:
        raise Http404
    is_all_time = "all" in request.GET
    since = None if is_all_time else timezone.now() - timedelta(days=7)
    glossary = load_glossary()
    boards = {
        title: best_teams(lobby, glossary, with_stand_in=with_stand_in, since=since)
        for title, with_stand_in in [
            (gettext("Two players"), False),
            (gettext("With a replay or a bot"), True),
        ]
    }
    context = {
        "lobby": lobby,
        "boards": boards,
        "is_all_time": is_all_time,
        "player": players.player_of(request),
    }
    return render(request, "game/leaderboard.html", context)
