"""Reading a description of music, such as "calm piano" or "ruhige Gitarre", as qualities.

The names of sounds and tags are taken at their word. The text model reads the other words, one by
one, if it is installed. It is never downloaded from here.
"""

import logging
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings

from apps.core import languages, vocabulary
from apps.core.exceptions import ExpectedError
from apps.core.names import fold
from apps.search.scoring.sounds import SOUNDS, Floats, Quality
from apps.tagging.models import Tag
from apps.tagging.models.vocabulary import Translation
from apps.tagging.places import encoder
from apps.tagging.places.archetypes import NONSENSE

logger = logging.getLogger(__name__)

LONGEST_NAME = 3  # Words.
# Each new word costs the model some 60 ms, and anyone may ask.
MAX_WORDS_READ, LONGEST_WORD = 4, 30
SAME_MEANING_FROM = 0.6  # A cosine.
# Alone, the model takes "sad" for a Slavic word. Before "music", it takes little note of "Klavier".
FRAMES = ("{}", "{} music")
# Everyday words for the installed tags, which the model would not put nearest to them.
TAG_WORDS = {
    "Agitated": "tense restless",
    "Animated": "lively",
    "Bouncy": "happy cheerful playful",
    "Calm": "quiet relaxing peaceful",
    "Sentimental": "nostalgic romantic",
    "Spiritual": "sacred solemn",
    "Strong": "powerful loud",
    "Tender": "gentle soft",
}
NEGATIONS = {
    *("no", "not", "without", "ohne", "kein", "keine", "nicht", "sans", "pas", "sin", "senza"),
    *("non", "bez", "nie"),
}
# After "no vocals", they deny the next word too.
ALTERNATIVES = ("or", "nor", "oder", "noch", "ou", "ni", "o", "né")
# They say nothing of a track, and nor does a word that the model puts nearest to one of them.
FILLERS = (
    *("music", "song", "songs", "melody", "sound", "something", "very"),
    *("a", "the", "and", "with", "for", "of"),
)
# Too short for the model to tell apart.
PARTICLES = ("mit", "und", "für", "ein", "eine", "avec", "et", "de", "la", "un", "une", "con", "y")
# It does not know many instruments in other languages. These are German, French, Spanish, Italian.
INSTRUMENTS = {
    "piano": "klavier pianoforte",
    "guitar": "gitarre guitare guitarra chitarra",
    "strings": "streicher cordes cuerdas archi",
    "violin": "geige violine violon violino",
    "cello": "violoncello violoncelle violonchelo",
    "harp": "harfe harpe arpa",
    "harpsichord": "cembalo clavecin clavicémbalo",
    "flute": "flöte flauta flauto",
    "drums": "schlagzeug batterie batería",
    "vocals": "gesang chant canto",
    "choir": "chor chœur coro",
}

_WORD = re.compile(r"[^\W_]+")
_READING = threading.Lock()  # Requests that arrive together wait for one loading of the model.


class Reading(NamedTuple):
    qualities: list[Quality]
    other_words: list[str]  # Those that mean nothing in music, such as names.


def read_description(text: str, *, with_model: bool = True) -> Reading:
    named = _vocabulary()
    plain = {fold(w): Quality(name) for name, words in INSTRUMENTS.items() for w in words.split()}
    plain |= {fold(name): quality for name, quality in named.items()}
    plain = _in_readers_language(plain) | plain
    phrases = list(_phrases(_WORD.findall(text.lower()), plain))
    meanings: dict[str, Quality | None] = dict.fromkeys([*FILLERS, *PARTICLES, *ALTERNATIVES])
    meanings |= {phrase: plain[fold(phrase)] for phrase in phrases if fold(phrase) in plain}
    unread = [word for word in phrases if word not in meanings and word not in NEGATIONS]
    if unread and with_model:
        meanings |= _guess(unread, named)

    qualities, others, is_wanted = [], [], True
    for phrase in phrases:
        if quality := meanings.get(phrase):
            qualities.append(quality._replace(is_wanted=is_wanted))
            is_wanted = True
        elif phrase in NEGATIONS:
            is_wanted = False
        elif phrase in ALTERNATIVES and qualities:
            is_wanted = qualities[-1].is_wanted
        elif phrase not in meanings:
            others.append(phrase)
            is_wanted = True
    return Reading(list(dict.fromkeys(qualities)), others)


def _vocabulary() -> dict[str, Quality]:
    """Return what each name stands for. A curator's word outranks ours."""
    tags = Tag.objects.active()
    of_tag = {tag.pk: Quality(tag.name, tag.pk) for tag in tags}
    spellings = [
        *((word, tag.pk) for tag in tags for word in TAG_WORDS.get(tag.word, "").split()),
        *Translation.objects.values_list("name", "tag"),
        *tags.spellings(),
    ]
    named = {word: Quality(name) for name, words in SOUNDS.items() for word in words}
    return named | {word.lower(): of_tag[pk] for word, pk in spellings if pk in of_tag}


def _in_readers_language(plain: Mapping[str, Quality]) -> dict[str, Quality]:
    return {
        word: plain[fold(english)]
        for context in ("music", "tag")
        for word, english in vocabulary.meanings(context, languages.active()).items()
        if fold(english) in plain
    }


def _phrases(words: Sequence[str], plain: Mapping[str, Quality]) -> Iterator[str]:
    """Yield the words, and join those that make one name, such as "hard rock"."""
    while words:
        lengths = range(min(LONGEST_NAME, len(words)), 1, -1)
        length = next((n for n in lengths if fold(" ".join(words[:n])) in plain), 1)
        yield " ".join(words[:length])
        words = words[length:]


def _guess(words: Sequence[str], named: Mapping[str, Quality]) -> dict[str, Quality | None]:
    """Return the meaning of each word that has one. A filler's is None."""
    folder, anchors = settings.MODEL_DIR, (*named, *FILLERS)
    if not encoder.is_installed(folder):
        return {}
    meanings = {}
    try:
        with _READING:
            for word in [word for word in words if len(word) <= LONGEST_WORD][:MAX_WORDS_READ]:
                cosines = (_anchors(folder, anchors) @ _word(folder, word).T).max(axis=1)
                if cosines.max() >= SAME_MEANING_FROM:
                    meanings[word] = named.get(anchors[int(np.argmax(cosines))])
    except ExpectedError as error:
        logger.warning("%s", error)
    return meanings


@lru_cache(maxsize=1)
def _anchors(folder: Path, texts: tuple[str, ...]) -> Floats:
    return _senses(folder, texts)


@lru_cache(maxsize=1000)
def _word(folder: Path, word: str) -> Floats:
    """The model knows a German noun only with its capital."""
    return _senses(folder, [word, word.title()])


def _senses(folder: Path, texts: Sequence[str]) -> Floats:
    """Return unit vectors, less what they share with nonsense, so an unknown word is like none."""
    vectors, nonsense = _framed(folder, texts), _nonsense(folder)
    vectors -= (vectors * nonsense).sum(axis=-1, keepdims=True) * nonsense
    return _unit(_unit(vectors).reshape(len(texts), -1))


@lru_cache(maxsize=1)
def _nonsense(folder: Path) -> Floats:
    return _unit(_framed(folder, NONSENSE).mean(axis=0))


def _framed(folder: Path, texts: Sequence[str]) -> Floats:
    """Return (text, frame, dimension)."""
    vectors = _encoder(folder).encode([frame.format(text) for text in texts for frame in FRAMES])
    return vectors.reshape(len(texts), len(FRAMES), -1)


@lru_cache(maxsize=1)
def _encoder(folder: Path) -> encoder.Encoder:
    return encoder.Encoder(folder, is_mapped=True)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
