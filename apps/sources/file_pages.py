"""The licence of a recording itself, read from its page on Wikimedia Commons.

The API reports one licence for a page, and prefers public domain to any other. The page of a new
recording of an old work has both. Its markup is documented at
https://commons.wikimedia.org/wiki/Commons:Machine-readable_data.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import html

from apps.catalog import licences
from apps.catalog.cells import plain_text
from apps.core.names import fold, tidy

PUBLIC_DOMAIN = "Public domain"
# Templates by which the file's own maker gave it up, or never had rights in it. The others speak
# of an author's death or of one country's law, which leaves a recording's rights open.
RELEASED = re.compile(r"Template:(PD-(self|author|user|heirs|USGov)|PDMark-owner)\b", re.I)
PERFORMER_LABEL = re.compile(r"(performer(s|\(s\))?|performance artist):?", re.I)
PERFORMED_BY = re.compile(
    r"\b(?:performer(?:s|\(s\))?:|(?:performed|played|sung) by) +"
    r"(.{2,200}?)(?:(?<=\w{3})\. |\.?$|;)",
    re.I | re.M,
)


class Terms(NamedTuple):
    licence: str
    url: str = ""
    performer: str = ""


def is_public_domain(licence: str) -> bool:
    return fold(licence) in {"public domain", "pd"}


def own_terms(page_html: str, templates: Iterable[str], composer: str) -> Terms:
    """Return the terms of the recording on a page that the API calls public domain."""
    page = html.fromstring(f"<div>{page_html}</div>")
    stated = [
        Terms(*(_field(box, f"licensetpl_{name}") for name in ("short", "link", "attr")))
        for box in page.find_class("licensetpl")
    ]
    if others := [t for t in stated if t.licence and not is_public_domain(t.licence)]:
        terms = max(others, key=_merit)
    elif any(map(RELEASED.match, templates)):
        terms = Terms(PUBLIC_DOMAIN)
    else:
        terms = Terms(licences.WORK_ONLY)
    names = [terms.performer, *_performers(page), *_authors(page)]
    surname = fold(composer).split()[-1:]
    is_other = (n for n in names if n and not set(surname) & set(fold(n).split()))
    return terms._replace(performer=terms.performer or next(is_other, ""))


def _merit(terms: Terms) -> tuple[bool, bool, bool]:
    """An author may offer a choice. Of the open licences, the strictest honours them all."""
    words = fold(terms.licence).split()
    return licences.is_open(terms.licence), "sa" in words, "by" in words


def _field(box: html.HtmlElement, name: str) -> str:
    return next((tidy(element.text_content()) for element in box.find_class(name)), "")


def _performers(page: html.HtmlElement) -> Iterator[str]:
    for label in page.iter("td", "th"):
        if PERFORMER_LABEL.fullmatch(tidy(label.text_content())):
            yield from _value_beside(label)
    for label in page.xpath("//*[@id='fileinfotpl_aut' or @id='fileinfotpl_desc']"):
        for text in _value_beside(label):
            yield from PERFORMED_BY.findall(text)


def _authors(page: html.HtmlElement) -> Iterator[str]:
    for label in page.xpath("//*[@id='fileinfotpl_aut']"):
        yield from (text for text in _value_beside(label) if "unknown" not in fold(text).split())


def _value_beside(label: html.HtmlElement) -> Iterator[str]:
    if (cell := label.getnext()) is not None:
        named = next(iter(cell.find_class("fn")), cell)  # The name in a creator's card.
        markup = html.tostring(named, encoding="unicode", with_tail=False)
        yield "; ".join(plain_text(f"<div>{markup}</div>").splitlines())
