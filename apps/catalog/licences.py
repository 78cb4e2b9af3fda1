"""Which licences clear a track without a curator's word."""

import re

# What a track from Wikimedia Commons has when only its composition is known to be free.
WORK_ONLY = "Public-domain work; the recording’s own licence is not known"

# The countries for which Creative Commons adapted its licences, by their codes in its addresses.
_PORTS = (
    "am|ar|at|au|az|be|bg|br|ca|ch|cl|cn|co|cr|cz|de|dk|ec|ee|eg|es|fi|fr|ge|gr|gt|hk|hr|hu|ie|il|in|"
    "it|jp|kr|lu|mk|mt|mx|my|nl|no|nz|pe|ph|pl|pr|pt|ro|rs|se|sg|si|th|tw|ug|uk|us|ve|vn|za"
)
_VERSION = rf"( v?([1-4]( 0)?|2 [15])( (international|unported|generic|universal|{_PORTS}))?)?"
_OPEN = re.compile(
    "|".join(
        [
            rf"(pd|public domain( mark| dedication)?){_VERSION}",
            rf"(cc|creative commons) ?(0|zero){_VERSION}( public domain( dedication)?)?",
            rf"(cc|creative commons) ?(by|attribution)( sa| share ?alike)?{_VERSION}( licen[cs]e)?",
            r"(https? )?(www )?creativecommons org (licenses by( sa)?|publicdomain (zero|mark))"
            rf"{_VERSION}( deed( [a-z]{{2}})?| legalcode)?",
        ]
    )
)
# All that may stand between a licence's words and mean nothing: spaces, dashes and plain marks.
_SEPARATORS = re.compile(r"""[\s\u00ad\u200b\ufeff\u2010-\u2015\u2212_.,:;/()\[\]"'“”„‘’-]+""")


def is_open(licence: str) -> bool:
    """Is this public domain, CC0, CC BY or CC BY-SA, and nothing else?

    The whole text must name the licence. "CC BY-NC" and "not public domain" are not open, and
    neither is "CC BY" beside any sign, since one may be the symbol for a further condition.
    """
    return bool(_OPEN.fullmatch(_SEPARATORS.sub(" ", licence.casefold()).strip()))
