"""What each participant typed in each game, and the measures of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from apps.evaluation.models import Step
from apps.evaluation.statistics import vocabulary
from apps.evaluation.statistics.vocabulary import Typed


def typed_in(step: Step) -> list[Typed]:
    return [Typed(word["track"], word["key"]) for word in step.answer["words"]]


@dataclass(frozen=True)
class Played:
    games: Sequence[Step]

    @cached_property
    def stock(self) -> list[str]:
        """From both games together, so that the choice favours neither."""
        return vocabulary.stock_words(word for step in self.games for word in typed_in(step))

    @property
    def stock_as_typed(self) -> list[str]:
        spelt = {w["key"]: w["text"] for step in self.games for w in step.answer["words"]}
        return [spelt[key] for key in self.stock]

    @cached_property
    def circle_of(self) -> dict[int, int]:
        """Number the participants by the circle of partners that they are in, from 1."""
        player_of = {s.participant_id: s.participant.player_id or 0 for s in self.games}
        partners: dict[int, set[int]] = {player: set() for player in player_of.values()}
        for step in self.games:
            partners[player_of[step.participant_id]].update(step.answer["team"])
        circles = enumerate(sorted(vocabulary.circles(partners), key=min), start=1)
        number_of = {player: number for number, circle in circles for player in circle}
        return {participant: number_of[player] for participant, player in player_of.items()}

    @property
    def measures(self) -> dict[str, Callable[[Step], float | None]]:
        return {
            "Word variety": lambda step: vocabulary.variety(typed_in(step)),
            "Share of stock words": lambda s: vocabulary.stock_share(typed_in(s), self.stock),
            "Songs given a stock word": lambda s: vocabulary.stock_reach(typed_in(s), self.stock),
            "Words per player-minute": lambda s: 60 * len(typed_in(s)) / s.answer["played_s"],
        }
