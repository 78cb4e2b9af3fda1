"""Which licences clear a track without a curator's word, and which one a file claims."""

import re
from collections.abc import Sequence

# What a track from Wikimedia Commons has when only its composition is known to be free.
WORK_ONLY = "Public-domain work; the recording’s own licence is not known"

# The countries for which Creative Commons adapted its licences, by their codes in its addresses.
_PORTS = (
    "am|ar|at|au|az|be|bg|br|ca|ch|cl|cn|co|cr|cz|de|dk|ec|ee|eg|es|fi|fr|ge|gr|gt|hk|hr|hu|ie|il|in|"
    "it|jp|kr|lu|mk|mt|mx|my|nl|no|nz|pe|ph|pl|pr|pt|ro|rs|se|sg|si|th|tw|ug|uk|us|ve|vn|za"
)
_REACH = (
    "international|internacional|internazionale|internationaal|unported|generic|universal|igo|"
    f"germany|deutschland|austria|österreich|france|united states|{_PORTS}"
)
_NUMBER = rf" ?v?([1-4]( 0)?|2 [15])( ({_REACH}))?"
_VERSION = f"({_NUMBER})?"
_CC = "(cc|creative ?commons)( licen[cs]e)?"
_BY = (
    "(attribution|namensnennung|atribuci[oó]n|reconocimiento|attribuzione|atribuição|"
    "naamsvermelding|uznanie autorstwa)"
)
_SA = (
    "( (sa|share ?alike|weitergabe unter gleichen bedingungen|partage dans les mêmes conditions|"
    "compartir ?igual|condividi allo stesso modo|gelijk ?delen|na tych samych warunkach))?"
)
_MENTION = "|".join(
    [
        rf"({_CC} )?(pdm?|public domain( mark| dedication)?){_VERSION}",
        "gemeinfrei|domaine public|dom[ií]nio p[uú]blico|pubblico dominio|domena publiczna",
        rf"{_CC} ?(0|zero){_VERSION}",
        rf"{_CC} ?(by( {_BY})?|{_BY}){_SA}{_VERSION}",
        f"{_BY}{_SA}{_NUMBER}",
        r"(https? )?(www )?creativecommons org (licenses by( sa)?|publicdomain (zero|mark))"
        rf"{_VERSION}( (deed|legalcode)( (?!n[cd])[a-z]{{2}}( br| han[st]| cn| tw)?| txt)?)?",
    ]
)
_NAMED = f"({_MENTION})(( public)? (licen[cs]e|lizenz)| deed)?"
# A licence may be named up to four times over: in words, in short and by its address.
_UNDER = "(this (work|recording) is )?licen[cs]ed under( a| the)?|licen[cs]e|lizenz"
_OPEN = re.compile(f"(({_UNDER}) )?{_NAMED}( {_NAMED}){{0,3}}")
_ADDRESS = re.compile(
    r"(?P<address>creativecommons\.org/(?:licenses|publicdomain)/(?P<terms>[a-z-]+)"
    r"(?:/(?P<version>\d\.\d))?(?:/(?P<port>[a-z]{2}|igo)\b)?[\w./-]*)"
    r"(?:\?(?:\w+=[\w=&%.-]*)?)?(?:#\w*)?"
)
_SPOKEN_OF = re.compile(r"(?i)\b(cc[ -]?(by|0|zero)|creative ?commons|public domain)\b")
_RESERVED = re.compile(r"(?i)all rights reserved|alle rechte vorbehalten|tous droits réservés")
_NARROWED = re.compile(
    r"(?i)\b(n[cd]|not|nicht|no ?deriv\w+|(non-?)?commercial|only|except|reserved|cover|artwork)\b"
)
# A sign of copyright or a year, and then a name, whose words begin with no small letter.
_HOLDER = re.compile(r"((?i:copyright|[©℗]|\([cp]\)|\d{4}),? ?){1,4}([^\Wa-z][\w'’-]*( |$)){0,4}")
_LEAD_IN = re.compile(
    r"(?i)[ .,;(-]*(some rights reserved\W*)?(this (work|track|recording) is )?"
    r"((licen[cs]ed |released )?(to the public )?\bunder( an?| the)? |licen[cs]e:? )?"
    r"(https?://)?(www\.)?$"
)
_PROOF = re.compile(r"(?i) verify at \S+$")  # As Creative Commons advised for ID3 tags.
# All that may stand between a licence's words and mean nothing: spaces, dashes and plain marks.
_SEPARATORS = re.compile(r"""[\s\u00ad\u200b\ufeff\u2010-\u2015\u2212_.,:;/()\[\]"'“”„‘’-]+""")


def is_open(licence: str) -> bool:
    """Is this public domain, CC0, CC BY or CC BY-SA, and nothing else?

    The whole text must name the licence. "CC BY-NC" and "not public domain" are not open, and
    neither is "CC BY" beside any sign, since one may be the symbol for a further condition.
    """
    text = _ADDRESS.sub(r"\g<address>", licence.casefold())
    return bool(_OPEN.fullmatch(_SEPARATORS.sub(" ", text).strip()))


def claimed(licence: str, notices: Sequence[str]) -> str:
    """Return what a file's licence tag says, with each notice that names a licence or denies one.

    A text that may add a condition stays as it is, and so does not clear.
    """
    texts = [*filter(None, [licence]), *filter(_SPOKEN_OF.search, notices)]
    if texts:
        texts += filter(_RESERVED.search, notices)
    names = [*dict.fromkeys(map(_named_in, texts))]
    text = names[0] if names and all(map(is_open, names)) else "; ".join(names)
    return text if len(text) <= 300 else f"{text[:299]}…"


def _named_in(notice: str) -> str:
    """Give "© 2020 Ann, under" and an address as its short name, but never widen the terms."""
    names = {_short_name(address) for address in _ADDRESS.finditer(notice.casefold())}
    if len(names) == 1 and not is_open(min(names)):
        return min(names)
    terms = _PROOF.sub("", notice)
    if not is_open(terms):
        start = _SPOKEN_OF.search(terms)
        if not start or not _is_preamble(terms[: start.start()]):
            return notice
        if not is_open(terms := terms[start.start() :].rstrip(".)")):
            return notice
    return min(names) if len(names) == 1 else terms


def _is_preamble(text: str) -> bool:
    """Does it only say who gives the licence? "Cover photo:" and "Nicht" say more."""
    holder = _LEAD_IN.sub("", text)
    return not holder or bool(_HOLDER.fullmatch(holder) and not _NARROWED.search(holder))


def _short_name(address: re.Match[str]) -> str:
    terms = address["terms"]
    name = {"zero": "CC0", "mark": "Public Domain Mark"}.get(terms, f"CC {terms.upper()}")
    return " ".join(filter(None, [name, address["version"], (address["port"] or "").upper()]))
