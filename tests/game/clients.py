"""Players without a browser, on a real server's sockets."""

import json
from contextlib import ExitStack
from itertools import count

import httpx
from websockets.sync.client import connect

TIMEOUT_S = 60


class Client:
    """A browser at an address of its own. The server trusts a proxy on loopback to name it."""

    def __init__(self, url, address, nickname="", lobby="public"):
        self.lobby, self.ids, self.received, self.socket = lobby, count(1), [], None
        self.state, self.opened = {}, ExitStack()
        self.http = httpx.Client(
            base_url=url, headers={"X-Forwarded-For": address}, timeout=TIMEOUT_S
        )
        self.http.get("/play/")
        token = {"X-CSRFToken": self.http.cookies["csrftoken"]}
        self.http.post(
            "/play/enrol/", data={"nickname": nickname}, headers=token
        ).raise_for_status()

    def connect(self, origin=None, language="en"):
        url = self.http.base_url
        connection = connect(
            f"ws://{url.netloc.decode()}/play/socket/{self.lobby}/?lang={language}",
            origin=origin or f"http://{url.netloc.decode()}",
            additional_headers={
                "Cookie": "; ".join(f"{name}={value}" for name, value in self.http.cookies.items()),
                "X-Forwarded-For": self.http.headers["X-Forwarded-For"],
            },
            open_timeout=TIMEOUT_S,
            max_queue=None,
            proxy=None,
        )
        self.socket = self.opened.enter_context(connection)
        return self

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, condition):
        while True:
            message = json.loads(self.socket.recv(TIMEOUT_S))
            self.received.append(message)
            if message["type"] == "state":
                self.state = message
            if condition(message):
                return message

    def until_phase(self, phase):
        return self.until(lambda message: message.get("phase") == phase)

    @property
    def serial(self):
        return self.state["round"]["serial"]

    @property
    def clip_path(self):
        return f"/play/clips/{self.state['game']}/{self.serial}/"

    def guess(self, category, text):
        number = next(self.ids)
        self.send("guess", id=number, serial=self.serial, category=category, text=text)
        reply = self.until(lambda message: message.get("reply", {}).get("id") == number)["reply"]
        return reply["verdict"]

    def close(self):
        self.http.close()
        self.opened.close()


def begin_round(*team):
    for client in team:
        # One who missed some news gets the last round's reveal and the next round in one message.
        if client.state.get("phase") != "loading":
            client.until_phase("loading")
        client.send("ready", serial=client.serial)
    for client in team:
        client.until_phase("playing")


def begin_game(*team):
    for client in team:
        client.connect().send("play")
    begin_round(*team)


def pass_round(*team):
    """End the round, and return its reveal as the last of the team sees it."""
    for client in team:
        client.send("pass", serial=client.serial)
    return [client.until(lambda message: message.get("reveal")) for client in team][-1]["reveal"]
