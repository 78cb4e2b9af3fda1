"""Reasons as sentences, in the reader's language. Each template is a whole sentence."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from django.utils.text import capfirst, get_text_list
from django.utils.translation import get_language, gettext, gettext_noop, pgettext_lazy

from apps.catalog.years import show_year
from apps.core import languages, vocabulary
from apps.knowledge.labels import city_name
from apps.knowledge.rdf.vocabulary import Bond, Relation
from apps.knowledge.rdf.years import parse_year
from apps.recommendations.reasons import Kind, Reason, is_tie
from apps.tagging.words import local_name

MAX_SENTENCES = 2
REMEMBERED = 20_000  # Sentences.

# Each kind of reason has a sentence for when it has a detail, and one for when it has none.
# A musician may be a person or a band, living or dead.
SENTENCES: dict[str | int, tuple[str, str]] = {
    Relation.BORN_IN: (
        gettext_noop("%(musician)s was born in %(detail)s."),
        gettext_noop("%(musician)s was born here."),
    ),
    Relation.DIED_IN: (
        gettext_noop("%(musician)s died in %(detail)s."),
        gettext_noop("%(musician)s died here."),
    ),
    Relation.FORMED_IN: (
        gettext_noop("%(musician)s formed in %(detail)s."),
        gettext_noop("%(musician)s formed here."),
    ),
    Relation.CAME_FROM: (
        gettext_noop("%(musician)s came from %(detail)s."),
        gettext_noop("%(musician)s came from here."),
    ),
    Relation.LIVED_IN: (
        gettext_noop("%(musician)s lived in %(detail)s."),
        gettext_noop("%(musician)s lived here."),
    ),
    Relation.WORKED_IN: (
        gettext_noop("%(musician)s worked in %(detail)s."),
        gettext_noop("%(musician)s worked here."),
    ),
    Relation.BURIED_IN: (
        gettext_noop("%(musician)s was buried in %(detail)s."),
        gettext_noop("%(musician)s was buried here."),
    ),
    Relation.CITIZEN_OF: (
        gettext_noop("%(musician)s was a citizen of %(detail)s."),
        gettext_noop("%(musician)s was a citizen here."),
    ),
    Relation.PREMIERED_IN: (
        gettext_noop("A work by %(musician)s was first heard in %(detail)s."),
        gettext_noop("A work by %(musician)s was first heard here."),
    ),
    Relation.PERFORMED_IN: (
        gettext_noop("%(musician)s performed in %(detail)s."),
        gettext_noop("%(musician)s performed here."),
    ),
    Bond.NAME: ("", gettext_noop("This place bears the name of %(musician)s.")),
    Bond.MENTION: ("", gettext_noop("%(musician)s is part of this place’s story.")),
    Bond.PREMIERE: ("", gettext_noop("This work by %(musician)s was first heard here.")),
    Bond.YEAR: (
        gettext_noop("This place, from %(detail)s, is a contemporary of %(musician)s."),
        "",
    ),
    Bond.ROUGH_YEAR: (
        gettext_noop("This place, from around %(detail)s, is a contemporary of %(musician)s."),
        "",
    ),
    Bond.ERA: (
        gettext_noop("The music of %(musician)s and this place’s style both belong to %(detail)s."),
        "",
    ),
    Bond.AREA: ("", gettext_noop("%(musician)s has ties to this part of the world.")),
    Kind.TITLE: (
        gettext_noop("The title names %(detail)s."),
        gettext_noop("The title names this very place."),
    ),
    Kind.RANDOM: (
        gettext_noop("Picked at random from %(detail)s."),
        gettext_noop("Picked at random from all genres."),
    ),
    Kind.SOUND: (gettext_noop("Its sound fits this description: %(detail)s."), ""),
    Kind.PIN: ("", gettext_noop("Chosen by a curator.")),
    Kind.APPROVED: ("", gettext_noop("Approved for this place by a curator.")),
    Kind.BRIDGE: ("", gettext_noop("It eases the change of mood from the stop before.")),
    Kind.LISTED: ("", gettext_noop("It is on this place’s list.")),
}
# The installed tags in print. No host wants their place called cold, heavy or lightweight.
ADJECTIVES = {
    "Affectionate": pgettext_lazy("mood", "friendly"),
    "Agitated": pgettext_lazy("mood", "restless"),
    "Ancient": pgettext_lazy("mood", "age-old"),
    "Animated": pgettext_lazy("mood", "lively"),
    "Bouncy": pgettext_lazy("mood", "playful"),
    "Bright": pgettext_lazy("mood", "bright"),
    "Calm": pgettext_lazy("mood", "calm"),
    "Cold": pgettext_lazy("mood", "austere"),
    "Colorful": pgettext_lazy("mood", "colorful"),
    "Dark": pgettext_lazy("mood", "dark"),
    "Energetic": pgettext_lazy("mood", "energetic"),
    "Heavy": pgettext_lazy("mood", "weighty"),
    "Lightweight": pgettext_lazy("mood", "airy"),
    "Melancholic": pgettext_lazy("mood", "pensive"),
    "Modern": pgettext_lazy("mood", "modern"),
    "Open": pgettext_lazy("mood", "spacious"),
    "Sad": pgettext_lazy("mood", "solemn"),
    "Sentimental": pgettext_lazy("mood", "heartfelt"),
    "Serene": pgettext_lazy("mood", "serene"),
    "Spiritual": pgettext_lazy("mood", "spiritual"),
    "Strong": pgettext_lazy("mood", "powerful"),
    "Tender": pgettext_lazy("mood", "gentle"),
    "Thrilling": pgettext_lazy("mood", "stirring"),
    "Warm": pgettext_lazy("mood", "warm"),
}
# One sentence would say the same thing twice with these.
SYNONYMS = [{"Calm", "Serene"}, {"Animated", "Energetic"}]
# A list goes through these in turn: for two words, and for one. After "born in Bonn", "it" is Bonn.
# A language words them all so that one form of each adjective fits, such as the feminine.
MOODS = [
    (
        gettext_noop("The music feels %(first)s and %(second)s, like the place itself."),
        gettext_noop("The music feels %(first)s, like the place itself."),
    ),
    (
        gettext_noop("Music as %(first)s and %(second)s as its setting."),
        gettext_noop("Music as %(first)s as its setting."),
    ),
    (
        gettext_noop("The %(first)s, %(second)s sound suits this place."),
        gettext_noop("The %(first)s sound suits this place."),
    ),
    (
        gettext_noop("You can hear this place’s %(first)s character in the music."),
        gettext_noop("You can hear this place’s %(first)s character in the music."),
    ),
    (
        gettext_noop("There is something %(first)s and %(second)s in both music and place."),
        gettext_noop("There is something %(first)s in both music and place."),
    ),
    (
        gettext_noop("The music echoes the %(first)s mood of this place."),
        gettext_noop("The music echoes the %(first)s mood of this place."),
    ),
    (
        gettext_noop("%(first)s and %(second)s music, in tune with its surroundings."),
        gettext_noop("%(first)s music, in tune with its surroundings."),
    ),
]
# A curator's own tag may be a noun, a name or of another language, so it is quoted as it stands.
OWN_MOOD = gettext_noop("Music and place have this in common: “%(tag)s”.")
_SAID_FIRST = {Kind.PIN, Kind.BRIDGE, Kind.LISTED, Kind.RANDOM, Kind.SOUND}


class Narrator:
    """Words the reasons of one list from the top, and avoids what it has already said."""

    def __init__(self) -> None:
        self._language = get_language()
        self._is_english = languages.active() == languages.ENGLISH
        self._said: dict[object, int] = {}
        self._moods_told = 0

    def tell(
        self, why: Sequence[Reason], musicians: Mapping[int, str], note: str = ""
    ) -> list[str]:
        """Return one or two sentences for a track with these credits, and this note on its pin."""
        told, said = [note] if note else [], self._said
        tie: Reason | None = None
        words: Reason = ()
        for reason in why:
            kind = reason[0]
            if kind == Kind.MOOD:
                words = reason[1:]
            elif kind in _SAID_FIRST:
                told = told or [self._sentence(kind, "", *reason[1:])]
            elif (
                is_tie(reason)
                and (kind == Kind.TITLE or reason[1] in musicians)
                and (tie is None or said.get(reason, 0) < said.get(tie, 0))
            ):
                tie = reason
        if words and tie in said:  # Lead with what is new.
            told.append(self._mood(words))
            words = ()
        if tie:
            said[tie] = said.get(tie, 0) + 1
            name = "" if tie[0] == Kind.TITLE else musicians[int(tie[1])]
            notes = tie[2:-1] if said[tie] == 1 else ()
            told.append(" ".join([self._sentence(tie[0], name, tie[-1]), *map(str, notes)]))
        if words and len(told) < MAX_SENTENCES:
            told.append(self._mood(words))
        return told[:MAX_SENTENCES]

    def approval(self) -> list[str]:
        """For a track on an approved list, when nothing else speaks for it any longer."""
        return [self._sentence(Kind.APPROVED, "")]

    def _sentence(self, kind: str | int, musician: str, detail: str | int = "") -> str:
        if detail and not self._is_english:
            detail = _translated(kind, str(detail))
        return _sentence(self._language, kind, musician, detail)

    def _mood(self, words: Reason) -> str:
        said, turn = self._said, self._moods_told % len(MOODS)
        self._moods_told += 1
        first, *others = sorted(words, key=lambda word: said.get(word, 0))
        said[first] = said.get(first, 0) + 1
        if first not in ADJECTIVES:
            return gettext(OWN_MOOD) % {"tag": local_name(str(first))}
        others = [word for word in others if word in ADJECTIVES and {first, word} not in SYNONYMS]
        return _mood_sentence(self._language, turn, first, *others[:1])


def remarks(why: Sequence[Reason]) -> list[str]:
    """Return what only curators are told."""
    told = []
    for kind, *details in why:
        if kind == Kind.FEEDBACK:
            verdict = "suits" if details == [1] else "does not suit"
            told.append(f"Listeners here say that it {verdict}.")
        elif kind == Kind.CLASH:
            names, between = list(map(str, details)), details.index("")
            its, opposed = (
                get_text_list(n, "and") for n in (names[:between], names[between + 1 :])
            )
            told.append(f"It clashes: it is {its}, and the place {opposed}.")
    return told


def _translated(kind: str | int, detail: str) -> str:
    """Details are stored in English."""
    if kind in (Bond.YEAR, Bond.ROUGH_YEAR):
        return show_year(parse_year(detail) or 0)
    if kind == Bond.ERA:
        return vocabulary.era(detail)
    translate = vocabulary.sound if kind in (Kind.RANDOM, Kind.SOUND) else city_name
    return ", ".join(dict.fromkeys(map(translate, detail.split(", "))))


@lru_cache(REMEMBERED)
def _sentence(language: str, kind: str, musician: str, detail: str = "") -> str:
    template = SENTENCES[kind][not detail]
    return gettext(template) % {"musician": musician, "detail": detail}


@lru_cache(REMEMBERED)
def _mood_sentence(language: str, turn: int, *tags: str) -> str:
    adjectives = (str(ADJECTIVES[tag]) for tag in tags)
    words = dict(zip(("first", "second"), adjectives, strict=False))
    return capfirst(gettext(MOODS[turn][len(words) == 1]) % words)
