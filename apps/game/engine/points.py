"""What a word is worth, and whether it scores."""

from collections.abc import Mapping
from enum import StrEnum

from apps.game.categories import Category
from apps.game.engine.state import Phase, Scored, State, Word
from apps.game.readings import Glossary
from apps.game.word_match import clean, same

MOST, MIDDLING, LEAST = 1000, 500, 250
# The paper does not list its control game's points. These rise with how hard a match is.
CONTROL_WORTH = {
    Category.GENRE: LEAST,
    Category.INSTRUMENT: MIDDLING,
    Category.ARTIST: MOST,
    Category.TITLE: MOST,
    Category.MISCELLANEOUS: LEAST,
}
FORBIDDEN_AFTER = 5
MAX_WORDS_PER_ROUND = 30  # For each player.


class Verdict(StrEnum):
    MATCHED = "matched"
    KEPT = "kept"
    REPEATED = "repeated"
    FORBIDDEN = "forbidden"  # By the team's blacklist.
    BLOCKED = "blocked"  # By a curator or the default list, or empty.
    TOO_MANY = "too many"
    LATE = "late"


def worth(word_counts: Mapping[Category, int], *, is_control: bool) -> dict[Category, int]:
    """Give 1000 to the categories with the least data, 250 to those with most, 500 to the rest."""
    if is_control:
        return dict(CONTROL_WORTH)
    counts = {category: word_counts.get(category, 0) for category in Category}
    at_extremes = {max(counts.values()): LEAST, min(counts.values()): MOST}
    return {category: at_extremes.get(count, MIDDLING) for category, count in counts.items()}


def guess(
    state: State,
    seat: int,
    *,
    serial: int,
    category: Category,
    text: str,
    glossary: Glossary,
    now: float,
) -> Verdict:
    """Take a player's word. Sending it again changes nothing."""
    current = state.dealt(serial)
    if current is None or not state.seats[seat].is_human:
        return Verdict.LATE
    if state.phase != Phase.PLAYING or now >= state.deadline_at:
        return Verdict.LATE
    if (reading := glossary.read(text, current.deal.names)) is None:
        return Verdict.BLOCKED
    at_s = round(now - current.started_at, 2)
    return say(state, Word(category, clean(text), reading.key, at_s, seat, is_human=True))


def say(state: State, word: Word) -> Verdict:
    """Add a word to the round in play, and score it if the other seat has an unmatched twin."""
    current = state.round
    assert current is not None
    rivals = (w for w in current.words if w.category == word.category)
    # By its text too, as a new synonym may have changed its key since.
    alike = [w for w in rivals if w.text == word.text or same(w.key, word.key)]
    if any(w.seat == word.seat or w.points for w in alike):
        return Verdict.REPEATED
    # A typo must not be a way round the blacklist, so the twin's spelling is checked as well.
    twin = min(alike, key=lambda w: w.key != word.key, default=None)
    keys = [word.key, twin.key] if twin else [word.key]
    if any(is_forbidden(state, key) for key in keys):
        return Verdict.FORBIDDEN
    if sum(w.seat == word.seat for w in current.words) >= MAX_WORDS_PER_ROUND:
        return Verdict.TOO_MANY

    current.words.append(word)
    if twin is None:
        return Verdict.KEPT
    word.points = twin.points = current.worth[word.category]
    current.points += word.points
    state.score += word.points
    if not (word.is_human and twin.is_human):
        state.stand_in_points += word.points
    if not state.terms.is_control:
        known = (key for key in state.scored if same(key, word.key) or same(key, twin.key))
        state.scored.setdefault(next(known, twin.key), Scored(twin.text)).times += 1
    return Verdict.MATCHED


def is_forbidden(state: State, key: str) -> bool:
    """Has the team used this word up?"""
    tallies = state.scored.items()
    return any(tally.times >= FORBIDDEN_AFTER and same(used, key) for used, tally in tallies)
