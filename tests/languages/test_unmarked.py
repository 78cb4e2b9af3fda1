"""No English of ours reaches a visitor past the catalogues."""

import re
from html.parser import HTMLParser
from pathlib import Path

from django.template.base import Lexer, TokenType

from apps.core.models import SiteIdentity
from tests.access import rules, world
from tests.sites import ROOT

WORD = re.compile(r"[A-Za-z]{2,}")
PROSE = re.compile(r"^[A-Z][a-z]+\b|\b[a-z]{2,} [a-z]{2,} [a-z]{2,}\b|[a-z][.?!…]$")
_STRING = r""""(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|`[^`]*`"""
# Only a string that is in no comment, and is no argument of these calls, is captured.
SCRIPT_TEXT = re.compile(
    rf"//.*|/\*[\s\S]*?\*/|(?:gettext|Error)\((?:\s*(?:{_STRING}),?)+|({_STRING})"
)
READ_ALOUD = {"alt", "aria-label", "aria-valuetext", "placeholder", "title"}
NO_TEXT = re.compile(r'MusicTagger|class="\w+"')  # A name, and what fills a block within <body>.
FOR_STAFF = {"locked_out.html"}
# Names of headers and of keys.
CODE = re.compile(r"[A-Z][a-z]+(-[A-Z][a-z]+)+|Accept|Range|Enter|Escape")


class Page(HTMLParser):
    """What a page says, but for what it marks as being in a language of its own."""

    def __init__(self, html):
        super().__init__()
        self.texts, self.values, self._skipped = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attrs = dict(attributes)
        if tag in {"script", "style", "code"} or ("lang" in attrs and tag != "html"):
            self._skipped = self._skipped or tag
        said = READ_ALOUD | ({"content"} if attrs.get("name") == "description" else set())
        self.texts += [attrs[name] or "" for name in said & attrs.keys() if not self._skipped]
        self.values += [value or "" for name, value in attributes if name not in said]

    def handle_endtag(self, tag):
        if tag == self._skipped:
            self._skipped = None

    def handle_data(self, text):
        if not self._skipped:
            self.texts.append(text)


def files(folder, suffix):
    found = [*ROOT.glob(f"apps/*/{folder}/**/*{suffix}")]
    found += ROOT.glob(f"placemusic/{folder}/**/*{suffix}")
    return {path.as_posix().rpartition(f"/{folder}/")[2]: path.read_text() for path in found}


def reached(names, sources, references):
    names = set(names)
    while more := {one for name in names for one in references(name) if one in sources} - names:
        names |= more
    return {name: sources[name] for name in names}


def public_templates():
    sources = files("templates", ".html")

    def is_public(name):
        parent = re.search(r'{% extends "(.*?)"', sources.get(name, ""))
        return name == "base.html" or bool(parent and parent[1] != name and is_public(parent[1]))

    pages = {name for name in sources if is_public(name) or name.startswith("visitors/")}
    return reached(
        pages - FOR_STAFF, sources, lambda name: re.findall(r'{% include "(.*?)"', sources[name])
    )


def public_scripts():
    sources = files("static", ".js")
    loaded = re.findall(r"static '([^']*\.js)'", "".join(public_templates().values()))

    def imports(name):
        for path in re.findall(r'(?:from|import) "(.*?)"', sources[name]):
            yield (Path("/", name).parent / path).resolve().as_posix()[1:]

    return reached(sources.keys() & loaded, sources, imports)


def unmarked_in_template(source):
    html, is_marked = "", False
    for token in Lexer(source).tokenize():
        if token.token_type == TokenType.TEXT:
            html += "" if is_marked else token.contents
        elif token.contents.startswith(("blocktranslate", "endblocktranslate")):
            is_marked = token.contents.startswith("block")
        elif not token.contents.startswith(("translate", "url")):
            html += " "
            yield from filter(PROSE.search, re.findall(r'[=:]"([^"]*)"', token.contents))
    yield from (text.strip() for text in Page(html).texts if WORD.search(NO_TEXT.sub("", text)))


def unmarked_in_script(source):
    for quoted in filter(None, SCRIPT_TEXT.findall(source)):
        text = re.sub(r"\${.*?}", "0", quoted[1:-1])
        if PROSE.search(text) and not CODE.fullmatch(text):
            yield text


def test_the_search_for_unmarked_texts_finds_them():
    template = """{% translate "Map" %}<p title="Open">{% if a %}Shut{% endif %} {{ b }}</p>
        {% blocktranslate %}Fine{% endblocktranslate %}{% include "c.html" with label="Ways" %}"""
    assert set(unmarked_in_template(template)) == {"Open", "Shut", "Ways"}
    script = 'say(gettext("Map"), "Shut", `${a} is far away`); find(".row > a")'
    assert list(unmarked_in_script(script)) == ["Shut", "0 is far away"]


def test_every_branch_of_every_public_template_and_script_is_marked():
    templates, scripts = public_templates(), public_scripts()
    assert {"visitors/place.html", "game/play.html", "pages.html"} <= templates.keys()
    assert {"visitors/player.js", "game/screens.js", "placemusic/maps.js"} <= scripts.keys()
    found = [(name, text) for name in templates for text in unmarked_in_template(templates[name])]
    found += [(name, text) for name in scripts for text in unmarked_in_script(scripts[name])]
    assert not found, "\n".join(map(str, sorted(found)))


# What the world's curator wrote, and names.
THEIRS = re.compile(
    r"zz|Church|Tour|Uncleared|http\S+|placemusic|MusicTagger|PLACEMUSIC_\w+|CC0|QR|Cookie|JavaScript|^ja$|P-[A-Z\d]+"
)


def test_every_public_page_is_wholly_japanese_and_has_no_german_number_in_its_markup(db):
    """Japanese stands in for a pseudo-language: any Latin word on a page has gone untranslated."""
    clients, ids = world.build()
    SiteIdentity.objects.update(languages=[], main_language="ja")
    found, seen = set(), 0
    for address in [a for a, readers, _ in rules.RULES if "visitor" in readers] + ["/nowhere/"]:
        for who in [] if address.startswith(("/admin/", "/api/")) else ["visitor", "guest"]:
            japanese, german = (
                clients[who].get(address.format_map(ids), follow=True, HTTP_ACCEPT_LANGUAGE=code)
                for code in ("ja", "de")
            )
            if "html" in japanese["Content-Type"] and "/logo/" not in address:
                seen += 1
                texts = Page(japanese.text).texts
                found |= {(address, t.strip()) for t in texts if WORD.search(THEIRS.sub("", t))}
                numbers = (
                    re.findall(r"\d+,\d+", " ".join(Page(one.text).values))
                    for one in (japanese, german)
                )
                assert next(numbers) == next(numbers), address
    assert seen > 20
    assert not found, "\n".join(map(str, sorted(found)))
