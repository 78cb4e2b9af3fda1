"""Who partners someone alone: a replay that others have borne out, or else the bot."""

from collections.abc import Iterable
from random import Random

from apps.game.categories import Category
from apps.game.engine import bot, points
from apps.game.engine.state import Partner, State, Word
from apps.game.readings import Glossary
from apps.game.word_match import same

Said = Iterable[tuple[str, str, float]]  # The category, the text and the seconds into the round.

FEWEST_WORDS_TO_REPLAY = 3  # With fewer, a match would be luck.


def script(
    state: State,
    performances: Iterable[Said],
    knowledge: bot.Knowledge,
    glossary: Glossary,
    random: Random,
) -> tuple[Partner, list[Word]]:
    """A replay holds only words that independent players agree on, and the catalogue's facts.

    Jokers can agree too, and the team may have used a word up. So one of the words that can still
    score must be a fact, which a right answer is sure to meet.
    """
    assert state.round is not None
    names = state.round.deal.names

    def playable(said: Said) -> list[Word]:
        return [
            Word(Category(category), text, reading.key, at_s)
            for category, text, at_s in said
            if (reading := glossary.read(text, names))
            and not points.is_forbidden(state, reading.key)
        ]

    facts = playable((*fact, 0) for fact in bot.facts(knowledge))
    agreed = playable((*word, 0) for word in knowledge.agreed)
    replays = [
        _among(words, [*agreed, *facts])
        for words in map(playable, performances)
        if len(_among(words, agreed)) >= FEWEST_WORDS_TO_REPLAY and _among(words, facts)
    ]
    if replays:
        return Partner.REPLAY, random.choice(replays)
    return Partner.BOT, playable(bot.guesses(knowledge, state.terms.round_s, random))


def _among(words: list[Word], known: list[Word]) -> list[Word]:
    return [w for w in words if any(w.category == k.category and same(w.key, k.key) for k in known)]
