"""From what people typed about a track to the words that count as evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from apps.game.categories import Category
from apps.game.readings import Reading
from apps.game.word_match import same

MIN_PLAYERS = 2


@dataclass(frozen=True)
class Mention:
    category: Category
    word: Reading
    player_id: int
    address_hash: str = ""  # Empty for someone who always counts separately.


@dataclass(frozen=True)
class AgreedWord:
    category: Category
    key: str
    label: str
    player_ids: tuple[int, ...]

    @property
    def count(self) -> int:
        """Two players count once, as the paper's match does. An odd one pairs with any other."""
        return (len(self.player_ids) + 1) // 2


def agreed_words(mentions: Sequence[Mention], usage: Mapping[str, int]) -> list[AgreedWord]:
    """Return the words that independent players gave, whether or not they met.

    `usage` says how well known each key is, which tells a word from its typo.
    """
    agreed = []
    for (category, key), group in _spellings_together(mentions, usage).items():
        player_ids = tuple(_independent(group))
        if len(player_ids) >= MIN_PLAYERS:
            labels = Counter(mention.word.label for mention in group if mention.word.key == key)
            label = min(labels, key=lambda label: (-labels[label], label))
            agreed.append(AgreedWord(category, key, label, player_ids))
    return agreed


def _spellings_together(
    mentions: Sequence[Mention], usage: Mapping[str, int]
) -> dict[tuple[Category, str], list[Mention]]:
    here = Counter((mention.category, mention.word.key) for mention in mentions)
    headwords: dict[Category, list[str]] = defaultdict(list)
    headword_of = {}
    # Where nothing else tells them apart, a letter is more often dropped than added.
    for category, key in sorted(here, key=lambda w: (-usage.get(w[1], 0), -here[w], -len(w[1]), w)):
        headword = next((known for known in headwords[category] if same(known, key)), key)
        if headword == key:
            headwords[category].append(key)
        headword_of[category, key] = headword
    groups = defaultdict(list)
    for mention in mentions:
        groups[mention.category, headword_of[mention.category, mention.word.key]].append(mention)
    return groups


def _independent(mentions: Iterable[Mention]) -> list[int]:
    """Return one player for each person. Sharing a browser or an address makes two the same."""
    person_of: dict[int | str, set[int | str]] = {}
    for mention in mentions:
        marks: list[int | str] = [mention.player_id, mention.address_hash or mention.player_id]
        person = set(marks).union(*(person_of.get(mark, ()) for mark in marks))
        person_of |= dict.fromkeys(person, person)
    return sorted({min(m for m in person if isinstance(m, int)) for person in person_of.values()})
