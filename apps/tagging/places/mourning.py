"""Recognising places of death and remembrance by their words.

The text model knows little but English, and a likeness is no guarantee. A word list is one.
"""

import re
from enum import IntEnum

from apps.catalog.names import fold

OPENING_WORDS = 8  # A description says what the place is in about this many.


class Tone(IntEnum):
    ANY = 0
    SOMBRE = 1  # Death is mentioned, but may not be what the place is for.
    MOURNING = 2


def _any_of(terms: str) -> re.Pattern[str]:
    """Match folded text. A * stands for the rest of a word, and a + joins two words."""
    patterns = (
        ("" if term.startswith("*") else " ")
        + " ".join(map(fold, term.replace("*", "").split("+")))
        + ("" if term.endswith("*") else " ")
        for term in terms.split()
    )
    return re.compile("|".join(patterns))


ATROCITY = _any_of("""
    holocaust* holokaust* olocausto shoah genocid* génocide* völkermord* ludobójstw* pogrom*
    massacre* *massaker* masacre* masakr* massacro eccidio strage bloedbad ermordeten
    mass+murder* were+murdered the+murdered
    victims victimes víctimas vítimas vittime opfer slachtoffer* ofiar obětí obětem áldozat*
    concentration+camp* extermination death+camp* internment labour+camp* labor+camp* prison+camp*
    transit+camp* pow+camp* prisoner+of+war prisoners+of+war gulag stalag
    killing+field* gas+chamber*
    mass+grave* war+grave* war+dead war+cemeter* war+memorial* execution+site* execution+ground*
    kz *konzentrationslager* *vernichtungslager* *arbeitslager* *internierungslager*
    *durchgangslager* *gefangenenlager* concentratiekamp* doorgangskamp* koncentra* koncentrá*
    camp+de+concentr* camp+dextermination camp+dinternement campo+de+concentra*
    campo+di+concentramento campo+di+sterminio campo+de+exterm* zagłady keskitysleir*
    auschwitz treblinka sobibor majdanek buchenwald ravensbrück bergen+belsen westerbork
    yad+vashem babi+yar babyn+yar
    холокост* голокост* геноцид* концлагер* концтаб* жертв* ολοκαύτωμα*
""")
BURIAL = _any_of("""
    cemeter* cemetar* graveyard* grave+yard churchyard* kirkyard* burial* burying gravesite*
    necropol* nekropol* ossuar* ossuaire ossario osario catacomb* catacumb* katakomb* charnel
    cremator* krematori* columbari* mausol* mauzol* funerary funeral
    *friedhof* *gräber* *grabstätte* *grabmal* *massengrab* beinhaus gottesacker
    cimetière* cimiter* camposanto sacrario cementeri* cementiri* cemitério* cimitir*
    *begraafplaats* *kerkhof* ereveld *kyrkogård* *kirkegård* *gravlund* *begravningsplats*
    *hautausmaa* *kalmistu* kapinės kapi cmentarz* hřbitov* cintorín* *temető* *sírkert*
    groblje pokopališče varreza* mezarlı* mezarlığı şehitli* reilig mynwent
    кладбищ* кладовищ* цвинтар* гробищ* гробље могил* мавзоле* некропол*
    νεκροταφείο κοιμητήριο
""")
REMEMBRANCE = _any_of("""
    memorial* memoriál* cenotaph* cenotaf* kenotaph* remembrance in+memory+of to+the+memory+of
    the+fallen the+missing unknown+soldier unknown+warrior
    *gedenk* *mahnmal* *ehrenmal* *kriegerdenkmal* *gefallen* aux+morts déportation déportés
    soldat+inconnu caduti milite+ignoto caídos *oorlogsmonument* *herdenking* herinneringscentrum
    minnesmärke* minnesmerke* minnelund* minneslund* mindelund* muistomerkki
    pamięci poległ* męczeństwa památník* pamätník* emlékmű* emlékhely* spomen
    мемориал* меморіал* павшим μνημείο+πεσόντων
""")
# These are graves or camps in a place's kind, but in a name they may be a wine or a stadium.
DOUBTFUL_IN_NAMES = _any_of("grave graves crypt camp kamp lager obóz battlefield")
TOMB = _any_of("tomb tombs tombeau* tomba tumba túmulo sepulchre grób")
# Something of everyday use that is only named in someone's memory.
DEDICATION = re.compile(
    r" memorial (stadium|arena|coliseum|hospital|library|school|college|university|airport"
    r"|theatre|theater|auditorium|bridge|highway|pool|playground) "
)
HOLIDAY = _any_of("camp+site camp+ground summer+camp holiday+camp base+camp")


def tone_of(name: str, kind: str, description: str) -> Tone:
    name, kind, description = (f" {fold(text)} " for text in (name, kind, description))
    opening = f" {' '.join(description.split(maxsplit=OPENING_WORDS)[:OPENING_WORDS])} "
    what_it_is = DEDICATION.sub(" ", name + kind + opening)
    everything = name + kind + description
    if (
        ATROCITY.search(everything)
        or BURIAL.search(what_it_is)
        or REMEMBRANCE.search(what_it_is)
        or TOMB.search(kind)
        or (DOUBTFUL_IN_NAMES.search(kind) and not HOLIDAY.search(kind))
    ):
        return Tone.MOURNING
    if any(terms.search(everything) for terms in (BURIAL, REMEMBRANCE, TOMB)):
        return Tone.SOMBRE
    return Tone.SOMBRE if DOUBTFUL_IN_NAMES.search(HOLIDAY.sub(" ", name)) else Tone.ANY
