"""Everything about a game in play, as one document. Times ending in `_at` are Unix seconds."""

from enum import StrEnum

import msgspec
from msgspec import Struct

from apps.game.categories import Category

PASSES_PER_GAME = 3


class Phase(StrEnum):
    WAITING = "waiting"  # For a partner.
    DEALING = "dealing"  # For the server to choose a clip.
    LOADING = "loading"  # For both players to have the clip.
    PLAYING = "playing"
    OVER = "over"


class Partner(StrEnum):
    HUMAN = "human"
    REPLAY = "replay"
    BOT = "bot"


class Outcome(StrEnum):
    MATCHED = "matched"
    PASSED = "passed"
    MISSED = "missed"


class Ending(StrEnum):
    NO_MATCH = "no match"
    LEFT = "left"
    PARTNER_LEFT = "partner left"
    NO_PARTNER = "no partner"
    NO_MUSIC = "no music"


class Terms(Struct, frozen=True):
    """Fixed when a game begins, so that a change of settings never alters one in play."""

    is_control: bool = False
    has_stand_ins: bool = True
    round_s: float = 30
    lobby_s: float = 5  # Until a stand-in takes the empty seat.
    grace_s: float = 15  # Until a player who has lost their connection is replaced.
    loading_s: float = 45  # Until a player who is not ready is replaced.


class Seat(Struct):
    player_id: int | None = None  # None for a stand-in.
    address_hash: str = ""
    channel: str = ""  # Where the player's latest socket listens.
    away_at: float | None = None
    has_left: bool = False  # A stand-in has the seat now.
    is_ready: bool = False
    wants_pass: bool = False
    left_with: tuple[int, int] | None = None  # The score and the rounds played at that moment.

    @property
    def is_human(self) -> bool:
        return self.player_id is not None and not self.has_left


class Word(Struct, array_like=True):
    category: Category
    text: str
    key: str  # Of what it means, after synonyms.
    at_s: float  # Into the round.
    seat: int = 0
    is_human: bool = False
    points: int = 0  # Both words of a match carry its worth.


class Deal(Struct, frozen=True):
    """A clip, and what its track is. Players learn the latter only when the round is over."""

    clip_id: int
    track_id: int
    offset_s: float
    title: str
    attribution: str
    word_counts: dict[Category, int]
    musicians: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return self.title, *self.musicians


class Round(Struct):
    serial: int  # Unlike the number, this changes when a clip is taken back before it is played.
    number: int
    deal: Deal
    worth: dict[Category, int]
    partner: Partner = Partner.HUMAN
    script: list[Word] | None = None  # What a stand-in has yet to say, soonest first.
    words: list[Word] = []
    points: int = 0
    started_at: float = 0
    duration_s: float = 0
    outcome: Outcome | None = None


class Scored(Struct, array_like=True):
    text: str
    times: int = 0


class State(Struct):
    terms: Terms
    seats: list[Seat]
    deadline_at: float  # When this phase runs out.
    phase: Phase = Phase.WAITING
    round: Round | None = None
    last_round: Round | None = None  # Kept while it is being revealed.
    deals: int = 0
    rounds_played: int = 0
    score: int = 0
    stand_in_points: int = 0  # The part of the score that came from matches with a stand-in.
    passes_left: int = PASSES_PER_GAME
    scored: dict[str, Scored] = {}  # By key, for the blacklist.
    had_stand_in: bool = False
    heard_track_ids: list[int] = []
    ending: Ending | None = None

    @property
    def humans(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.is_human]

    @property
    def stand_in_seat(self) -> int | None:
        return next((number for number, seat in enumerate(self.seats) if not seat.is_human), None)

    @property
    def pair_score(self) -> int:
        """What two people scored with each other, which stands whatever one does alone later."""
        is_pair = sum(seat.player_id is not None for seat in self.seats) == 2
        return self.score - self.stand_in_points if is_pair else 0

    @property
    def is_on_one_network(self) -> bool:
        """Are the two players one person, as far as evidence goes?"""
        addresses = [seat.address_hash for seat in self.humans if seat.address_hash]
        return len(set(addresses)) < len(addresses)

    def dealt(self, serial: int) -> Round | None:
        """Return the current round, if it is the one that the caller has in mind."""
        return self.round if self.round and self.round.serial == serial else None

    def seat_of(self, player_id: int) -> int:
        return [seat.player_id for seat in self.seats].index(player_id)


_decoder = msgspec.json.Decoder(State)


def decode(text: str) -> State:
    return _decoder.decode(text)


def encode(state: State) -> str:
    return msgspec.json.encode(state).decode()
