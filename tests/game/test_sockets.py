"""Whole games on a real server's sockets."""

import json
from contextlib import suppress
from itertools import count

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.factories import write_tune
from tests.game.clients import Client, begin_game, begin_round, pass_round
from tests.sites import Site, wait_for

addresses = (f"10.0.0.{number}" for number in count(1))


def site_with_music(folder):
    site = Site(
        folder,
        PLACEMUSIC_GAME_ROUND_S="60",
        PLACEMUSIC_GAME_LOBBY_S="60",
        PLACEMUSIC_GAME_GRACE_S="5",
    )
    for seed in range(2):
        write_tune(folder / "music" / f"Secret {seed}.wav", seed, seconds=4 + seed)
    site.run("import_tracks", "music", "--cleared")
    return site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return site_with_music(tmp_path_factory.mktemp("game"))


@pytest.fixture(scope="module")
def server(site):
    with site.serving() as server:
        yield server
    assert "Traceback" not in server.log.read_text()


@pytest.fixture
def new_client(server):
    clients = []

    def new(url=server.url):
        clients.append(Client(url, next(addresses)))
        return clients[-1]

    yield new
    for client in clients:
        client.close()


@pytest.fixture
def team(new_client):
    team = new_client(), new_client()
    begin_game(*team)
    return team


def close_code(client):
    with pytest.raises(ConnectionClosed) as closed:
        client.until(lambda message: False)
    return closed.value.rcvd.code


def test_a_match_scores_once_and_becomes_the_tracks_word(site, team):
    ada, bob = team
    assert ada.guess("instrument", "Ukuleles") == "kept"
    assert bob.guess("instrument", "ukulele") == "matched"
    assert (bob.guess("instrument", "ukulele"), bob.state["score"]) == ("repeated", 1000)
    assert "Secret" not in json.dumps(ada.received + bob.received)
    title = pass_round(ada, bob)["title"]
    words = "select title, count from game_trackword join catalog_track t on track_id = t.id"
    assert wait_for(lambda: site.query(f"{words} where key = 'ukulele'")) == [(title, 1)]


def test_a_block_reaches_a_round_under_way(site, team):
    ada, bob = team
    assert [client.guess("genre", "wally") for client in team] == ["kept", "matched"]
    site.query("insert into game_block (text, kind) values ('wally', 'word')")
    assert bob.until(lambda message: not message["blacklist"])["round"]["words"] == []
    assert ada.guess("title", "big wally") == "blocked"


def test_clips_cannot_be_told_apart_and_go_only_to_their_players(team, new_client):
    ada, bob = team
    first_path = ada.clip_path
    first = ada.http.get(first_path)
    assert new_client().http.get(first_path).status_code == 404
    pass_round(ada, bob)
    begin_round(ada, bob)
    second = ada.http.get(ada.clip_path)
    assert (first.status_code, first.content != second.content) == (200, True)
    differing = {name for name, value in first.headers.items() if second.headers[name] != value}
    assert differing <= {"date", "x-request-id"}
    assert ada.http.get(first_path).status_code == 404


def test_rights_are_checked_for_each_request_and_when_a_round_starts(site, team):
    ada, bob = team
    pass_round(ada, bob)
    for client in team:
        client.until_phase("loading")
    site.query("update catalog_track set rights = 'withheld'")
    try:
        assert ada.http.get(ada.clip_path).status_code == 404
        for client in team:
            client.send("ready", serial=client.serial)
        assert ada.until(lambda m: m["phase"] in {"playing", "over"})["ending"] == "no music"
    finally:
        site.query("update catalog_track set rights = 'cleared'")


def test_a_second_tab_takes_over_the_seat(team):
    ada, _ = team
    ada.guess("genre", "rock")
    first_tab = ada.socket
    ada.connect().send("play")
    assert ada.until_phase("playing")["round"]["words"][0]["text"] == "rock"
    second_tab, ada.socket = ada.socket, first_tab
    assert close_code(ada) == 4409
    ada.socket = second_tab
    assert ada.guess("genre", "pop") == "kept"


def test_a_partner_who_vanishes_is_replaced_and_the_stand_in_leaves_no_words(site, team):
    ada, bob = team
    bob.close()
    ada.until(lambda message: message["round"]["partner"]["is_away"])
    ada.until(lambda message: message["round"]["partner"]["counts"])
    assert ada.state["round"]["partner"]["kind"] in {"bot", "replay"}
    ada.guess("title", "mine")
    assert pass_round(ada)["partner_words"]
    guesses = "select text from game_guess join game_round r on round_id = r.id"
    assert site.query(f"{guesses} where game_id = {ada.state['game']}") == [("mine",)]


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null"])
def test_other_sites_cannot_open_a_socket(new_client, origin):
    with pytest.raises(InvalidStatus, match="403"):
        new_client().connect(origin)


def test_a_refusal_is_in_the_pages_language(new_client):
    reasons = []
    for language in ("en", "xx", "de"):
        client = new_client().connect(language=language)
        client.send("resume")
        reasons.append(client.until(lambda message: True)["reason"])
    assert reasons[0] == reasons[1] == "There is no game to go on with."
    assert "Spiel" in reasons[2]


def test_a_socket_needs_a_player_and_a_lobby(new_client):
    stranger, lost = new_client(), new_client()
    stranger.http.cookies.delete("sessionid")
    lost.lobby = "no/such"
    for client in (stranger, lost):
        with pytest.raises(InvalidStatus, match="403"):
            client.connect()


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        (["{"], 4400),
        ([b"\0"], 4400),
        (['{"type": "guess", "id": 1, "serial": 1, "category": "mood", "text": "sad"}'], 4400),
        (['{"type": "guess", "id": 1, "serial": 1, "category": "genre", "text": "\\ud800"}'], 4400),
        (['{"type": "ping", "more": ' + "[" * 990 + "}"], 4400),
        (["x" * 2000], 4413),
        (["x" * 20_000], 1009),
        (['{"type": "ping"}'] * 100, 4429),
    ],
)
def test_bad_messages_close_the_socket(new_client, messages, code):
    client = new_client().connect()
    with suppress(ConnectionClosed):
        for message in messages:
            client.socket.send(message)
    assert close_code(client) == code
