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


class Terms:
    """Words to find in folded text. A * stands for the rest of a word, and a + joins two words."""

    def __init__(self, terms: str) -> None:
        self._fragments = [
            ("" if term.startswith("*") else " ") + fold(term) + ("" if term.endswith("*") else " ")
            for term in terms.split()
        ]

    def occur_in(self, text: str) -> bool:
        # Several times faster than a regular expression of as many alternatives.
        return any(map(text.__contains__, self._fragments))


ATROCITY = Terms("""
    holocaust* holokaust* olocausto shoah genocid* génocide* völkermord* ludobójstw* pogrom*
    massacre* *massaker* masacre* masakr* massacro eccidio strage bloedbad ermordeten
    mass+murder* were+murdered the+murdered
    victims victimes víctimas vítimas vittime opfer slachtoffer* ofiar obětí obětem áldozat*
    concentration+camp* extermination death+camp* internment labour+camp* labor+camp* prison+camp*
    transit+camp* pow+camp* prisoner+of+war prisoners+of+war gulag stalag
    killing+field* gas+chamber*
    mass+grave* war+grave* war+dead war+cemeter* war+memorial* execution+site* execution+ground*
    kz *konzentrationslager* *vernichtungslager* *arbeitslager* *internierungslager*
    *durchgangslager* *gefangenenlager* concentratiekamp* doorgangskamp*
    koncentracyjn* koncentračn* koncentrációs* koncentrationsl*
    camp+de+concentr* camp+dextermination camp+dinternement campo+de+concentra*
    campo+di+concentramento campo+di+sterminio campo+de+exterm* zagłady keskitysleir*
    auschwitz treblinka sobibor majdanek buchenwald ravensbrück bergen+belsen westerbork
    yad+vashem babi+yar babyn+yar fosse+ardeatine village+martyr martyr+village martyred+village
    stolperstein* ghetto+heroes bohaterów+getta holodomor* голодомор*
    холокост* голокост* геноцид* концлагер* концтаб* жертв* ολοκαύτωμα*
""")
BURIAL = Terms("""
    cemeter* cemetar* graveyard* grave+yard churchyard* kirkyard* burial* burying gravesite*
    necropol* nekropol* ossuar* ossuaire ossario osario catacomb* catacumb* katakomb* charnel
    cremator* krematori* columbari* mausol* mauzol* funerary funeral
    *friedhof* *gräber* *grabstätte* *grabmal* *massengrab* beinhaus gottesacker
    cimetière* cimiter* camposanto sacrario cementeri* cementiri* cemitério* cimitir*
    *begraafplaats* *kerkhof* ereveld *kyrkogård* *kirkegård* *gravlund* *begravningsplats*
    *hautausmaa* *kalmistu* kapinės cmentarz* hřbitov* cintorín* *temető* *sírkert*
    brāļu+kapi *kapsēta* *kirkjugarður hilerri* ċimiterju
    groblje grobišče pokopališče varreza* mezarlı* mezarlığı şehitli* reilig mynwent
    кладбищ* кладовищ* цвинтар* гробищ* гробље могила могилы могілкі мавзоле* некропол*
    νεκροταφείο κοιμητήριο *墓地* *霊園* *公墓* *陵园* *묘지* مقبرة בית+קברות בית+העלמין
""")
REMEMBRANCE = Terms("""
    memorial* memoriál* cenotaph* cenotaf* kenotaph* remembrance in+memory+of to+the+memory+of
    the+fallen the+missing unknown+soldier unknown+warrior
    *gedenk* *mahnmal* *ehrenmal* *kriegerdenkmal* *gefallen* aux+morts déportation déportés
    soldat+inconnu caduti milite+ignoto caídos *oorlogsmonument* *herdenking* herinneringscentrum
    minnesmärke* minnesmerke* minnelund* minneslund* mindelund* muistomerkki
    pamięci poległ* męczeństwa památník* pamätník* emlékmű* emlékhely* spomen
    aos+mortos caiguts padlým padlých padlim palim monumentul+eroilor
    kritušajiem žuvusiems langenute*
    мемориал* меморіал* павшим погибшим загиблим загиналите палим μνημείο+πεσόντων
    *慰霊* *慰靈* *위령*
""")
# These are graves or camps in a place's kind, but in a name they may be a wine or a stadium.
DOUBTFUL_IN_NAMES = Terms("grave graves crypt camp kamp lager obóz battlefield")
TOMB = Terms("tomb tombs tombeau* tomba tumba túmulo sepulchre grób")
# Something of everyday use that is only named in someone's memory.
DEDICATION = re.compile(
    r" memorial (stadium|arena|coliseum|hospital|library|school|college|university|airport"
    r"|theatre|theater|auditorium|bridge|highway|pool|playground) "
)
HOLIDAY = re.compile(" (camp (site|ground)|(summer|holiday|base) camp) ")


def tone_of(name: str, kind: str, description: str) -> Tone:
    name, kind, description = (f" {fold(text)} " for text in (name, kind, description))
    name, kind = HOLIDAY.sub(" ", name), HOLIDAY.sub(" ", kind)
    everything = name + kind + description
    if ATROCITY.occur_in(everything) or TOMB.occur_in(kind) or DOUBTFUL_IN_NAMES.occur_in(kind):
        return Tone.MOURNING
    if BURIAL.occur_in(everything) or REMEMBRANCE.occur_in(everything):
        opening = " ".join(description.split()[:OPENING_WORDS])
        what_it_is = DEDICATION.sub(" ", f"{name}{kind} {opening} ")
        is_one = BURIAL.occur_in(what_it_is) or REMEMBRANCE.occur_in(what_it_is)
        return Tone.MOURNING if is_one else Tone.SOMBRE
    if TOMB.occur_in(everything) or DOUBTFUL_IN_NAMES.occur_in(name):
        return Tone.SOMBRE
    return Tone.ANY
