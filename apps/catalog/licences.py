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
_OPEN = re.compile(f"((licen[cs]ed under( a| the)?|licen[cs]e|lizenz) )?{_NAMED}( {_NAMED}){{0,3}}")
_ADDRESS = re.compile(
    r"(?P<address>creativecommons\.org/(?:licenses|publicdomain)/(?P<terms>[a-z-]+)"
    r"(?:/(?P<version>\d\.\d))?(?:/(?P<port>[a-z]{2}|igo)\b)?[\w./-]*)(?:[?#][\w=&%.#-]*)?"
)
_SPOKEN_OF = re.compile(r"(?i)\b(cc[ -]?(by|0|zero)|creative ?commons|public domain)\b")
_NARROWED = re.compile(r"(?i)\b(n[cd]|not|no ?deriv\w+|(non-?)?commercial|only|except)\b")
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
    """Return what a file's licence tag says, or else a notice of copyright that names a licence.

    An address gives its short name. A text that may add a condition stays as it is.
    """
    text = licence or next(filter(_SPOKEN_OF.search, notices), "")
    names = {_short_name(address) for address in _ADDRESS.finditer(text.casefold())}
    if len(names) == 1 and not (is_open(name := min(names)) and _NARROWED.search(text)):
        return name
    if (start := _SPOKEN_OF.search(text)) and not _NARROWED.search(text[: start.start()]):
        name = text[start.start() :].rstrip(".")
        text = name if is_open(name) and not is_open(text) else text
    return text if len(text) <= 300 else f"{text[:299]}…"


def _short_name(address: re.Match[str]) -> str:
    terms = address["terms"]
    name = {"zero": "CC0", "mark": "Public Domain Mark"}.get(terms, f"CC {terms.upper()}")
    return " ".join(filter(None, [name, address["version"], (address["port"] or "").upper()]))
