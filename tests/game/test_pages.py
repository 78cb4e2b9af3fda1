"""The game's public pages and its admin."""

import pytest
from django.contrib.auth.models import Permission
from django.utils.html import escape

from apps.game import players, word_counts
from apps.game.models import Block, Lobby, Player, Synonym
from tests.factories import make_track
from tests.game.factories import make_game, make_player, record_round, words_of

LISTS = ["game", "trackword", "guess", "player", "synonym", "block", "lobby"]


@pytest.fixture
def track(db):
    track = make_track()
    said = "fiddle, violin, <b>rude"
    record_round(track, {make_player(nickname="<i>Ada"): said, make_player(): said}, score=500)
    word_counts.recount_some()
    return track


def act(client, model, action, rows, **fields):
    form = {"action": action, "_selected_action": [row.pk for row in rows], **fields}
    return client.post(f"/admin/game/{model}/", form, follow=True)


def test_empty_and_closed_lobbies_say_what_to_do(client, db):
    assert "add tracks and clear their rights" in client.get("/play/").text
    Lobby.objects.create(slug="study", is_open=False)
    closed = client.get("/play/in/study/")
    assert (closed.status_code, "Join the public game" in closed.text) == (404, True)
    assert not Player.objects.exists()


def test_a_browser_stays_one_player_even_when_it_signs_in(client, admin_user):
    client.post("/play/enrol/")
    client.force_login(admin_user)
    client.post("/play/enrol/", {"nickname": " Ada\u202e "})
    assert [*Player.objects.values_list("nickname", "user")] == [("Ada", admin_user.pk)]


def test_bad_nicknames_and_floods_of_guests_are_refused(client, db, monkeypatch):
    Block.objects.create(text="rude")
    for nickname in ("Mr Rude", "x" * 21, "a\0b"):
        assert client.post("/play/enrol/", {"nickname": nickname}).status_code == 400
    monkeypatch.setattr(players, "MAX_NEW_PLAYERS_PER_HOUR", 0)
    assert client.post("/play/enrol/").status_code == 429


def test_the_leaderboard_has_each_teams_best_public_game(client, db, django_assert_max_num_queries):
    ada, bob = make_player(nickname="Ada"), make_player(nickname="Bob")
    for score in (250, 750):
        make_game(ada, bob, score=score, pair_score=score)
    make_game(ada, score=500, had_stand_in=True)
    make_game(ada, bob, score=9000, pair_score=8000, variant="control")
    make_game(ada, make_player(is_retracted=True), score=9000, pair_score=8000)
    Block.objects.create(text="bob", kind="nickname")
    with django_assert_max_num_queries(9):
        boards = client.get("/play/leaderboard/").context["boards"].values()
    shown = [[(entry.names, entry.score) for entry in board] for board in boards]
    assert shown == [[("Ada & Guest", 750)], [("Ada", 500)]]


def test_a_groups_game_leads_to_its_own_leaderboard(client, db):
    group = Lobby.objects.create(name="Class 5", slug="five", variant="control")
    team = make_player(nickname="Ada"), make_player(nickname="Wally99")
    make_game(*team, lobby=group, variant="control", score=900, pair_score=500)
    Block.objects.create(text="wally")
    assert 'href="/play/in/five/leaderboard/"' in client.get("/play/in/five/").text
    boards = client.get("/play/in/five/leaderboard/").context["boards"].values()
    shown = [(entry.names, entry.score) for board in boards for entry in board]
    assert shown == [("Ada & Guest", 500), ("Ada & Guest", 900)]
    assert "Ada" not in client.get("/play/leaderboard/").text
    Lobby.objects.update(is_private=True)
    assert client.get("/play/in/five/leaderboard/").status_code == 404


@pytest.mark.parametrize(
    ("terms", "promise"),
    [
        ({}, "given it. Players on one network count as one."),
        ({"is_supervised": True}, "once two players have given it.\n"),
        ({"variant": "control"}, "do not change the catalogue"),
    ],
)
def test_players_are_told_what_their_words_count_for(client, db, terms, promise):
    Lobby.objects.create(slug="group", **terms)
    assert promise in client.get("/play/in/group/").text


def test_curators_see_everything_as_text(admin_client, track, django_assert_max_num_queries):
    game, ada = track.rounds.get().game, Player.objects.first()
    pages = [*LISTS, f"game/{game.pk}/change", "lobby/add", "synonym/add", "block/add"]
    for page in [*(f"{page}/" for page in pages), f"guess/?player__id__exact={ada.pk}"]:
        with django_assert_max_num_queries(12):
            response = admin_client.get(f"/admin/game/{page}")
        assert response.status_code == 200, page
        assert "<b>rude" not in response.text
        assert "<i>Ada" not in response.text
    assert escape("<b>rude") in admin_client.get(f"/admin/game/game/{game.pk}/change/").text


def test_curators_merge_block_undo_and_retract(admin_client, track):
    strings = [*track.words.exclude(label="<b>rude")]
    assert "Which word" in act(admin_client, "trackword", "merge", strings).text
    act(admin_client, "trackword", "merge", strings, into="violin")
    act(admin_client, "trackword", "block", track.words.filter(label="<b>rude"))
    assert words_of(track) == {"violin": 1}

    circle = admin_client.post("/admin/game/synonym/add/", {"word": "violins", "means": "fiddle"})
    assert "already count as one" in circle.text
    admin_client.post(f"/admin/game/synonym/{Synonym.objects.get().pk}/delete/", {"post": "yes"})
    assert words_of(track) == {"fiddle": 1, "violin": 1}

    ada = Player.objects.filter(nickname="<i>Ada")
    act(admin_client, "player", "block_nickname", ada)
    assert "Ada" not in admin_client.get("/play/leaderboard/").text
    act(admin_client, "player", "retract", ada)
    assert words_of(track) == {}


def test_looking_does_not_allow_ruling(client, track, django_user_model):
    user = django_user_model.objects.create(username="viewer", is_staff=True)
    client.force_login(user)
    assert {client.get(f"/admin/game/{model}/").status_code for model in LISTS} == {403}
    user.user_permissions.set(Permission.objects.filter(codename__startswith="view_"))
    act(client, "trackword", "merge", track.words.all(), into="violin")
    act(client, "trackword", "block", track.words.all())
    for action in ("retract", "block_nickname"):
        act(client, "player", action, Player.objects.all())
    assert (len(words_of(track)), Block.objects.count()) == (3, 0)


def test_a_played_track_can_be_deleted_in_the_admin(admin_client, track):
    admin_client.post(f"/admin/catalog/track/{track.pk}/delete/", {"post": "yes"})
    assert not type(track).objects.exists()
