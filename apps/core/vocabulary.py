"""Stored words that visitors read in their own language. Any other is shown as it is.

`update_catalogues` adds these lists to the catalogues, as no code marks their words.
"""

import re
from functools import cache

from django.utils.translation import gettext, pgettext

from apps.core import languages
from apps.core.names import fold

_TAGS = """\
Affectionate, Agitated, Ancient, Animated, Bouncy, Bright, Calm, Cold, Colorful, Dark, Energetic,
Heavy, Lightweight, Melancholic, Modern, Open, Sad, Sentimental, Serene, Spiritual, Strong,
Tender, Thrilling, Warm
"""
_KINDS = """\
abbey, amusement park, animal park, aquarium, archaeological site, art museum, attraction,
basilica, battlefield, beach, botanical garden, bridge, cable car, café, castle, cathedral, cave,
cemetery, chapel, church, city gate, city wall, club, coffee house, concert hall, day out, event,
exhibition hall, Ferris wheel, forest, fortress, fountain, gallery, garden, gorge, harbour, hill,
historic site, house, inn, island, lake, library, lighthouse, market, mausoleum, memorial, mill,
monastery, monument, mosque, mountain, museum, national park, nature, nature reserve,
observatory, old town, opera house, outdoor pool, palace, park, place of remembrance, playground,
restaurant, river, ruins, shopping street, shrine, square, stadium, station, statue, street,
synagogue, temple, theatre, thermal baths, tower, town hall, university, viewpoint, village,
vineyard, water park, waterfall, zoo
"""
_STYLES = """\
Art Deco, Art Nouveau, Baroque, Brutalist, Byzantine, Contemporary, Georgian, Gothic,
Gothic Revival, Historicism, Mannerist, Modern, Modernist, Neoclassical, Renaissance,
Renaissance Revival, Rococo, Romanesque
"""
_GENRES_AND_SOUNDS = """\
acoustic, alternative, ambient, beat, blues, cello, choir, classical, country, dance, drums,
electronic, experimental, fast, female voice, flute, folk, guitar, harp, harpsichord,
instrumental, jazz, male voice, medieval, opera, piano, pop, rock, slow, strings, synthesizer,
violin, vocals
"""
_ERAS = """\
antiquity, the early Middle Ages, the later Middle Ages, the Renaissance, the Baroque era,
the Rococo era, the Georgian era, the Classical era, the Romantic era, the Second Empire,
the Belle Époque, the turn of the twentieth century, the early twentieth century, the Jazz Age,
the modernist era, the post-war years, the late twentieth century, recent decades
"""
# By their context in the catalogues.
LISTS = {
    context: re.split(r",?\n|, ", text.strip())
    for context, text in [
        ("tag", _TAGS),
        ("place", _KINDS + _STYLES),
        ("music", _GENRES_AND_SOUNDS),
        ("era", _ERAS),
    ]
}
# English kinds of place that are other kinds in French.
FALSE_FRIENDS = {"place", "tour"}

_PUBLIC_DOMAIN = re.compile(r"\bPublic domain(?=$|[,;])")


def word(name: str) -> str:
    """Return an installed tag's name."""
    return pgettext("tag", name)


def era(name: str) -> str:
    return pgettext("era", name)


def term(text: str) -> str:
    """Return a kind of place or a style, which a sheet may have given in any known language."""
    key = fold(text)
    if not key or key in FALSE_FRIENDS or key in meanings("place", languages.active()):
        return text
    return pgettext("place", english) if (english := in_english("place", text)) else text


def sound(text: str) -> str:
    """Return a genre, or a quality of a description: a sound or a tag, perhaps after "no"."""
    if languages.active() == languages.ENGLISH:
        return text
    if text.startswith("no "):
        return gettext("no %(sound)s") % {"sound": sound(text.removeprefix("no "))}
    for context in ("music", "tag"):
        if english := meanings(context, languages.ENGLISH).get(fold(text)):
            return pgettext(context, english)
    return text


def in_english(context: str, text: str) -> str:
    """Return the word of a list that a text is, in whichever language. Empty if it is none."""
    key = fold(text)
    return next(filter(None, (meanings(context, code).get(key) for code in languages.known())), "")


@cache
def meanings(context: str, code: str) -> dict[str, str]:
    """Return the English for each word of a list in a language, by its folded spelling."""
    with languages.override(code):
        return {fold(pgettext(context, english)): english for english in LISTS[context]}


def licence(text: str) -> str:
    """Return a licence or a credit. Names such as CC BY are the same in every language."""
    return _PUBLIC_DOMAIN.sub(lambda _: gettext("Public domain"), text)
