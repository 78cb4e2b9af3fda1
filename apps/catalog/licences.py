"""Which licences clear a track without a curator's word."""

import re

_VERSION = r"( v?\d( \d)?( (international|unported|generic|universal|(?!nc|nd)[a-z]{2}))?)?"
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


def is_open(licence: str) -> bool:
    """Is this public domain, CC0, CC BY or CC BY-SA, and nothing else?

    The whole text must name the licence: "CC BY-NC" and "not public domain" are not open.
    """
    return bool(_OPEN.fullmatch(" ".join(re.findall(r"[^\W_]+|\?", licence.casefold()))))
