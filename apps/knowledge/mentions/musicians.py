"""The catalogue's musicians in a place's name and description: docs/researchers/knowledge.md."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice, takewhile
from typing import NamedTuple, Self

import msgspec
from rapidfuzz.fuzz import ratio

from apps.core.array_tables import Directory
from apps.core.names import fold
from apps.knowledge.mentions import cues
from apps.knowledge.mentions.words import (
    COMMON,
    REMEMBERED,
    VERY_COMMON,
    WORD,
    is_unspaced,
    key_of,
    keys_in,
    usage,
)
from apps.knowledge.rdf.names import split_musician
from apps.knowledge.rdf.vocabulary import Bond

SHORTEST = 3  # Letters of a surname, or characters of a name without spaces.
SHORTEST_DECLINED = 4
LONGEST_WORD = 40
SIGNS_NEEDED = 2
# A bare surname means the musician with so many times the tracks of any namesake.
DOMINANCE = 2
SAME_GIVEN_NAME = 60  # Of 100: Fryderyk is Frédéric, and Josef is not Johann.

_KINDS = cues.MEMORIALS | cues.VENUES
_SUFFIX = re.compile(r",? (?:I+|[JS]r\.?)$")
_STEM = re.compile("(.{6,}?)(?:[aoyа]|ии)")
_INVERTED = re.compile(r"([^ ,&]+), ([^,&]+)")
# Not after an initial, "St." or an ordinal such as "27.".
_SENTENCE_END = re.compile(r"[\s。](?:(?<=[\n。])|(?<=[^\W\d]{3}[.!?]\s)|(?<=\d{4}\.\s))")
_JOINED = re.compile(r"[\s.'’・·-]*")


class Candidate(NamedTuple):
    pk: int
    name: str
    is_composer: bool
    tracks: int


class Mention(NamedTuple):
    musician_id: int
    bond: Bond
    words: str  # As the text has them.


class _Name(NamedTuple):
    musician: Candidate
    words: list[str]  # As written, without a leading "The".
    given: list[str]  # The keys of all but the last.
    has_article: bool
    has_surname: bool  # Its last word stands alone, unlike that of O'Hara or of an ensemble.


@dataclass(eq=False)
class _Passage:
    """A place's name, or a sentence of its description."""

    text: str
    words: list[re.Match[str]]
    keys: list[str]
    bond: Bond
    context: str

    @cached_property
    def is_musical(self) -> bool:
        return bool(cues.speaks_of_music(fold(self.context)))

    def before(self, at: int) -> Iterator[int]:
        """Yield the words that lead up to this one with no comma between, the nearest first."""
        while at and _JOINED.fullmatch(self.text, self.words[at - 1].end(), self.words[at].start()):
            yield (at := at - 1)

    def quote(self, first: int, last: int) -> str:
        return self.text[self.words[first].start() : self.words[last].end()]


class _Hit(NamedTuple):
    """A word that is, or begins with, the last word of some musicians' names."""

    passage: _Passage
    at: int
    surname: str
    ending: str

    @property
    def is_compound(self) -> bool:
        return bool(self.ending) and self.ending not in cues.ENDINGS_OF_STEMS


class _Bearers:
    """The musicians of one surname, who may be hundreds."""

    def __init__(self, names: list[_Name]) -> None:
        self.names = names

    @cached_property
    def foremost(self) -> _Name | None:
        return _foremost(self.names)

    def standing_of(self, one: Candidate) -> list[tuple[int, bool, bool]]:
        """Return all that his tracks decide: whom he outdoes, and who outdoes him."""
        return [
            (other.pk, _outdoes(one, other), _outdoes(other, one))
            for other in (name.musician for name in self.names)
            if other.is_composer == one.is_composer
        ]

    @cached_property
    def _by_given_name(self) -> dict[str, list[_Name]]:
        """Each is under its last given name. A composer's may vary, so he is under initials."""
        found = defaultdict(list)
        for name in self.names:
            is_loose = name.musician.is_composer and not is_unspaced(name.words[-1])
            for key in {key[:1] + "." for key in name.given} if is_loose else name.given[-1:]:
                found[key].append(name)
        return dict(found)

    def spelt_out_at(self, hit: _Hit) -> list[tuple[int, _Name]]:
        """Return those whose given names come before the hit, each with where it begins."""
        if (at := next(hit.passage.before(hit.at), None)) is None:
            return []
        key, known = hit.passage.keys[at], self._by_given_name
        names = [*known.get(key, ()), *known.get(key[:1] + ".", ())]
        return [(first, name) for name in names if (first := _start(hit, name)) is not None]


_read_name = msgspec.msgpack.Decoder(_Name).decode


@dataclass(frozen=True, eq=False)
class NameIndex:
    """A text costs one look-up for each capitalised word, however many musicians there are."""

    directory: Directory

    @classmethod
    def of(cls, musicians: Iterable[Candidate]) -> Self:
        names = filter(None, map(_parse, musicians))
        return cls(
            Directory.of((n.musician.pk, msgspec.msgpack.encode(n), _forms(n)) for n in names)
        )

    def find(self, name: str, description: str, *, kind: str = "", city: str = "") -> list[Mention]:
        """Return each musician that the texts name, once."""
        hits: dict[str, list[_Hit]] = defaultdict(list)
        for hit in self._hits(name, description, kind):
            hits[hit.surname].append(hit)
        found: dict[int, Mention] = {}
        for surname, its_hits in hits.items():
            for mention in _mentions(its_hits, self._bearers(surname), keys_in(city)):
                if mention.musician_id not in found or mention.bond == Bond.NAME:
                    found[mention.musician_id] = mention
        return list(found.values())

    def is_composers_surname(self, text: str) -> bool:
        names = self._bearers(key_of(text)).names
        return any(name.has_surname and name.musician.is_composer for name in names)

    def clues_of(self, musician_id: int, other: Self) -> list[str]:
        """How he differs in the other index matters to a text only if `clues_in` it has one."""
        record, other_record = self.directory.get(musician_id), other.directory.get(musician_id)
        if not record or record == other_record:
            return []
        name = _read_name(record)
        surname = key_of(name.words[-1])
        clues = [f"name {form}" for form in _forms(name)]
        if other_record and (then := _read_name(other_record).musician)[:3] == name.musician[:3]:
            # Only the number of his tracks differs, which decides between namesakes.
            ours, theirs = self._bearers(surname), other._bearers(surname)
            if ours.standing_of(name.musician) == theirs.standing_of(then):
                return []
            if len({one and one.musician.pk for one in (ours.foremost, theirs.foremost)}) == 1:
                clues = [f"name {key[:1]}. {form}" for key in name.given for form in _forms(name)]
        # A name without spaces counts only in full.
        return [f"name {name.given[-1]} {surname}"] if is_unspaced(surname) else clues

    @cached_property
    def _filed_under(self) -> Callable[[str], list[_Name]]:
        having = self.directory.having
        return lru_cache(REMEMBERED)(lambda form: list(map(_read_name, having(form).values())))

    @cached_property
    def _bearers(self) -> Callable[[str], _Bearers]:
        filed = self._filed_under
        return lru_cache(REMEMBERED)(
            lambda key: _Bearers([name for name in filed(key) if key_of(name.words[-1]) == key])
        )

    def _split(self, word: str) -> tuple[str, str] | None:
        """Return the longest surname that a capitalised word begins with, and the word's rest."""
        for start, rest, is_stem in _cuts(word):
            if not is_stem and self._bearers(start).names:
                return start, rest
            if is_stem:
                forms = map(_forms, self._filed_under(start))
                if surnames := [its[0] for its in forms if its[1:] == [start]]:
                    return max(surnames), rest
        return None

    def _hits(self, name: str, description: str, kind: str) -> Iterator[_Hit]:
        for text, bond, words, capitalised in _texts(name, description):
            if splits := [(at, split) for at in capitalised if (split := self._split(words[at]))]:
                around = f"{name} {kind} {description if bond == Bond.NAME else text}"
                keys = list(map(key_of, words))
                passage = _Passage(text, list(WORD.finditer(text)), keys, bond, around)
                yield from (_Hit(passage, at, *split) for at, split in splits)


@lru_cache(1)  # A place's clues are asked for right after its mentions.
def _texts(name: str, description: str) -> list[tuple[str, Bond, list[str], list[int]]]:
    """Return the name and each sentence, with its words and which of them may be names."""
    texts = []
    for number, text in enumerate([name, *_SENTENCE_END.split(description)]):
        words = WORD.findall(text)
        capitalised = [at for at, word in enumerate(words) if not word[0].islower()]
        texts.append((text, Bond.MENTION if number else Bond.NAME, words, capitalised))
    return texts


def _parse(musician: Candidate) -> _Name | None:
    text = _SUFFIX.sub("", split_musician(musician.name)[0])
    if inverted := _INVERTED.fullmatch(text):
        text = f"{inverted[2]} {inverted[1]}"
    words = WORD.findall(text)
    if has_article := len(words) > 1 and words[0].lower() == "the":
        del words[0]
    if not words or len(words if is_unspaced(words[-1]) else words[-1]) < SHORTEST:
        return None
    given = [key_of(word) for word in words[:-1]]
    is_ensemble = any(key in cues.ENSEMBLES or cues.speaks_of_music(key) for key in given)
    has_surname = text.split()[-1] == words[-1] and not is_ensemble
    return _Name(musician, words, given, has_article, has_surname)


def _forms(name: _Name) -> list[str]:
    """Return its surname, and its stem if it has one: "Smetanovo" loses the last vowel."""
    stem = _STEM.fullmatch(key := key_of(name.words[-1]))
    return [key, stem[1]] if stem else [key]


@lru_cache(REMEMBERED)
def _cuts(word: str) -> list[tuple[str, str, bool]]:
    """Return each way to read a word as (a surname or stem, an ending, whether it is a stem)."""
    if len(word) > LONGEST_WORD:
        return []
    cuts = [(key := key_of(word), "", False)]
    for length in range(len(key) - 1, SHORTEST_DECLINED - 1, -1):
        start, rest = key[:length], key[length:]
        if rest in cues.ENDINGS or rest.removeprefix("s") in _KINDS or rest in _KINDS:
            cuts.append((start, rest, False))
        if rest in cues.ENDINGS_OF_STEMS:
            cuts.append((start, rest, True))
    return cuts


def clues_in(name: str, description: str) -> list[str]:
    clues = []
    for _, _, words, capitalised in _texts(name, description):
        for at in capitalised:
            before = key_of(words[at - 1]) if at else ""
            if is_unspaced(words[at]):
                clues.append(f"name {before} {key_of(words[at])}")
            else:
                for start, _, _ in _cuts(words[at]):
                    clues += [f"name {start}", f"name {before[:1]}. {start}"]
    return clues


def _mentions(hits: list[_Hit], bearers: _Bearers, city: list[str]) -> Iterator[Mention]:
    """Settle whom one surname means in one place's texts."""
    in_full: dict[int, _Name] = {}
    bare, has_namesake = [], False
    for hit in hits:
        if not (spelt_out := bearers.spelt_out_at(hit)):
            if _follows_a_name(hit):
                has_namesake = True
            else:
                bare.append(hit)
            continue
        longest = min(first for first, _ in spelt_out)
        name = _foremost([name for first, name in spelt_out if first == longest])
        if name and _is_meant_in_full(hit, longest, name, city):
            in_full[name.musician.pk] = name
            yield Mention(name.musician.pk, hit.passage.bond, hit.passage.quote(longest, hit.at))
    if has_namesake and not in_full:
        return
    name = _foremost(list(in_full.values())) if in_full else bearers.foremost
    if name and name.has_surname:
        for hit in bare:
            if hit.surname not in city and _is_meant_by_surname(hit, name, bool(in_full)):
                yield Mention(name.musician.pk, hit.passage.bond, hit.passage.quote(hit.at, hit.at))


def _foremost(names: Sequence[_Name]) -> _Name | None:
    composers = [name for name in names if name.musician.is_composer]
    first, *others = sorted(composers or names, key=lambda name: -name.musician.tracks)
    return first if not others or _outdoes(first.musician, others[0].musician) else None


def _outdoes(one: Candidate, other: Candidate) -> bool:
    return one.tracks >= DOMINANCE * other.tracks


def _start(hit: _Hit, name: _Name) -> int | None:
    """Return where the name begins, if the words before the surname are its own."""
    passage, given = hit.passage, name.given
    before = list(islice(passage.before(hit.at), len(given)))
    if [passage.keys[at] for at in reversed(before)] == given:
        return before[-1]
    if not name.musician.is_composer or is_unspaced(hit.surname):
        return None
    # Composers' given names are shortened, left out, translated and declined.
    is_common, first, left = usage(name.words[-1]).is_common, None, given[::-1]
    for at in passage.before(hit.at):
        key = passage.keys[at]
        if key in cues.PARTICLES and not cues.PARTICLES.isdisjoint(given):
            continue
        same = [n for n, own in enumerate(left) if _is_same_given_name(key, own, is_common)]
        if not same or passage.words[at][0].islower() or (len(key) == 2 and first is None):
            break
        first, left = at, left[same[0] + 1 :]
    return first


def _is_same_given_name(written: str, own: str, is_strict: bool) -> bool:
    if is_strict or written[:1] != own[:1]:
        return written == own
    return min(len(written), len(own)) == 1 or ratio(written[: len(own)], own) >= SAME_GIVEN_NAME


def _follows_a_name(hit: _Hit) -> bool:
    """Michael Haydn is not Joseph."""
    passage = hit.passage
    for at in passage.before(hit.at):
        word, key = passage.words[at][0], passage.keys[at]
        if key not in cues.PARTICLES:
            return (
                word[0].isupper()
                and not (key in cues.MEMORIALS or key in cues.VENUES or cues.speaks_of_music(key))
                and ((len(word) == 1 and at > 0) or not usage(word).is_no_name)
            )
    return False


def _is_meant_in_full(hit: _Hit, first: int, name: _Name, city: list[str]) -> bool:
    passage = hit.passage
    keys = passage.keys[first : hit.at + 1]
    if keys == city or _follows(hit._replace(at=first), cues.SAINTS, 1):
        return False
    if keys[0] in cues.SAINTS:  # Saint-Saëns, but neither Santa Maria nor a band of that kind.
        return name.musician.is_composer and not usage(name.words[-1]).most
    if name.musician.is_composer or is_unspaced(hit.surname):
        return True
    # Bands take the names of places and things, so this one must look like a person's.
    uses = list(map(usage, name.words))
    if all(use.is_common or use.is_english for use in uses):
        return passage.bond == Bond.MENTION and passage.is_musical
    is_given_name = uses[0].travels and not uses[0].is_no_name
    return is_given_name or passage.is_musical or _is_beside(cues.MEMORIALS, hit, first)


def _is_meant_by_surname(hit: _Hit, name: _Name, is_spelt_out: bool) -> bool:
    """A surname alone needs two signs that it means this musician."""
    passage, written = hit.passage, hit.passage.words[hit.at][0]
    if written.isdigit():  # Pier 182 is not named after Blink 182.
        return False
    stem = written[: -len(hit.ending)] if hit.ending else written
    use = usage(stem if key_of(stem) == hit.surname else name.words[-1])
    if is_unspaced(written) or _follows(hit, cues.SAINTS, 1):
        return False
    is_memorial = _is_beside(cues.MEMORIALS, _with_given_name(hit, name), hit.at)
    is_word = use.most >= COMMON
    if is_word and not (is_memorial or name.has_article) and _follows(hit, cues.ARTICLES, 2):
        return False
    # A name that only some languages list will do where things are named: Piazza Vivaldi.
    is_known = use.travels or (use.languages > 1 and _is_beside(cues.VENUES, hit, hit.at))
    is_famous = is_known and not is_word
    if hit.is_compound:
        if use.most >= VERY_COMMON or (is_word and not (is_memorial or is_spelt_out)):
            return False  # A Bachhaus is his, a Bachgasse or a Handelshaus is not.
    elif hit.ending not in ("", "s") and usage(written).most > max(use.most, COMMON):
        return False  # Another word, or another name: Roma is not Rom.
    if is_spelt_out:
        return True
    if use.english >= COMMON:
        return False
    if not (is_memorial or cues.speaks_of_music(fold(passage.text))) and _may_be_somewhere(hit):
        return False
    if passage.bond == Bond.MENTION and not (hit.at or name.musician.is_composer):
        return False  # Any word has a capital at the start of a sentence.
    is_composer = name.musician.is_composer and not use.is_english
    return is_composer + is_famous + is_memorial + passage.is_musical >= SIGNS_NEEDED


def _with_given_name(hit: _Hit, name: _Name) -> _Hit:
    """Reach over a given name that follows, as in Hungarian: Liszt Ferenc Emlékmúzeum."""
    following = hit.passage.keys[hit.at + 1 : hit.at + 2]
    pairs = zip(following, name.given, strict=False)
    if not hit.ending and any(_is_same_given_name(*pair, is_strict=False) for pair in pairs):
        return hit._replace(at=hit.at + 1)
    return hit


def _may_be_somewhere(hit: _Hit) -> bool:
    """Winchester Castle and Fraser Island are named for no musician, as Chopin Square may be."""
    passage, following = hit.passage, hit.passage.words[hit.at + 1 : hit.at + 2]
    if hit.ending or _is_beside(cues.VENUES, hit, hit.at):
        return False
    return passage.bond == Bond.NAME or any(
        word[0].istitle() and hit.at in passage.before(hit.at + 1) for word in following
    )


def _is_beside(kinds: frozenset[str], hit: _Hit, first: int) -> bool:
    """Say whether a place's name joins a word of these kinds to the name that begins at `first`."""
    keys = hit.passage.keys
    if hit.is_compound:
        return not kinds.isdisjoint({hit.ending, hit.ending.removeprefix("s")})
    sides = (keys[:first][::-1], keys[hit.at + 1 :])
    neighbours = (next((key for key in side if key not in cues.JOINERS), "") for side in sides)
    return hit.passage.bond == Bond.NAME and not kinds.isdisjoint(neighbours)


def _follows(hit: _Hit, words: frozenset[str], within: int) -> bool:
    nearest = takewhile(lambda at: at >= hit.at - within, hit.passage.before(hit.at))
    return any(hit.passage.keys[at] in words for at in nearest)
