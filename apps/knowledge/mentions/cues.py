"""The words around a name that say whom it means, folded, in the languages of Europe."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What is kept in someone's memory.
MEMORIALS = _words(
    """birthplace house home residence apartment museum memorial monument statue grave tomb archive
    haus geburtshaus wohnhaus sterbehaus wohnung denkmal gedenkstatte grab archiv maison musee
    tombe casa museo museu monumento tomba tumba dom domek muzeum pomnik dum pamatnik haz emlekhaz
    emlekmuzeum huis hus huset museet muzej muzeul дом музеи памятник"""
)
# What may be named after anyone or anything. The last two end "Mozarteum" and its like.
VENUES = _words(
    """hall square street park garden bridge theatre theater academy conservatory institute centre
    center cafe hotel villa room fountain saal halle platz strasse gasse garten steg brucke brunnen
    weg salle place rue teatro piazza via sala plaza calle conservatorio plac ulica aleja sin
    namesti plein straat zaal festival fest kino eum ianum"""
)
# With one of these, a name's last word is no surname: Concerto Köln, Camerata Salzburg.
ENSEMBLES = _words(
    """duo trio quartet quartett quatuor quintet quintett ensemble consort camerata capella cappella
    collegium academy akademie accademia soloists solisten virtuosi brass"""
)
# What may stand between a memorial and the name: "Casa natale di Verdi".
JOINERS = _words("of to s de di del da natal natale urodzenia")
PARTICLES = _words("van von de der den di da du la le del y")
# A person's name takes no article: "am Bach" is by the brook.
ARTICLES = _words(
    """the a an der die das dem den des ein eine einem einen eines am im vom zum zur beim le la les
    l un une du au aux il lo i gli el los las het een"""
)
SAINTS = _words("st saint sainte ste sankt san sant santa santo sao sint sw sv szent")
# How names are declined, mostly in the Slavic languages.
ENDINGS = _words("s a u em ie owi ego emu ovi uv ova ovo ovy ove eho ho in n а у е ом")
ENDINGS_OF_STEMS = ENDINGS | _words("y i e ы и ого ому им")  # In place of a last vowel.

speaks_of_music = re.compile(
    r"\b(?:musi[ckq]|muzy[ck]|muziek|hudb|hudeb|zene|музы|compos(?:er|it(?:eur|or)|ed\b(?! of))"
    r"|[ck]ompo[nz]i(?:st|er|tor)|kompozytor|skladatel|композитор|[ck]on[cz]ert|concierto"
    r"|oper(?:as?|n\w*|y)?\b|s[iy][mn](?:ph|f)on|or[cq][hu]est|orkie?st|[pf][hi]+lh?armon"
    r"|pian(?:o\b|ist)|klavier|fortepian|violin|guitar|organ(?:s?\b|ist)|orgel|orgue"
    r"|choir|choral|[ck]antor|kapellmeister|singer|sanger|chanteu|cantante|songs?\b|band\b|jazz)"
    r"|musik|konzert|klavier|音楽|作曲|音乐"
).search
