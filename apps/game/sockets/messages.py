"""What a player's browser may send. docs/contributors/formats.md describes the protocol."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from apps.game.categories import Category
from apps.game.word_match import MAX_WORD_LENGTH

MAX_MESSAGE_LENGTH = 1024

Number = Annotated[int, Meta(ge=0, lt=2**31)]


class Message(Struct, tag=str.lower):
    pass


class Play(Message):
    pass


class Resume(Message):
    pass


class Ready(Message):
    serial: Number


class Guess(Message):
    id: Number
    serial: Number
    category: Category
    text: Annotated[str, Meta(max_length=MAX_WORD_LENGTH)]


class Pass(Message):
    serial: Number


class Leave(Message):
    pass


class Ping(Message):
    pass


decoder = msgspec.json.Decoder(Play | Resume | Ready | Guess | Pass | Leave | Ping)
