"""The .po files: that ours are whole, and that another is all that a new language needs."""

import json
import re
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from apps.core import languages, vocabulary
from apps.tagging.models import Tag
from placemusic import translations
from placemusic.management.commands.update_catalogues import marked_texts
from placemusic.translations import forms
from tests.sites import Site

SHIPPED = translations.sources(translations.SHIPPED)
MARKUP = re.compile(r'<[^>]*>|"|&\w+;')  # A template trusts a translation, even in an attribute.
HEADER = 'msgid ""\nmsgstr "Language: nl\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'


@pytest.fixture(scope="module")
def marked():
    return described(marked_texts())


def described(catalogue):
    """Which files use a text decides whether scripts get it."""
    return {
        (one.context, *forms(one.id), any(path.endswith(".js") for path, _ in one.locations))
        for one in catalogue
        if one.id
    }


def test_there_are_eight_languages():
    assert list(languages.known()) == ["en", "de", "es", "fr", "it", "ja", "pl", "zh"]


@pytest.mark.parametrize("source", SHIPPED, ids=lambda source: source.name)
def test_every_text_is_translated_with_its_placeholders_and_markup(source, marked):
    catalogue = translations.read(source)
    assert described(catalogue) == marked, "Run `make translations`, and translate what is new."
    messages = [message for message in catalogue if message.id]
    assert [one.id for one in messages if not translations.is_translated(one)] == []
    for message in messages:
        english, translated = forms(message.id)[-1], forms(message.string)
        assert len(translated) == (catalogue.num_plurals if message.pluralizable else 1)
        for form in translated:
            assert Counter(MARKUP.findall(form)) == Counter(MARKUP.findall(english)), form
        names = [set(translations.PLACEHOLDER.findall(text)) for text in (english, translated[-1])]
        assert names[0] == names[1], translated


def test_no_two_tags_share_a_word(db):
    assert vocabulary.LISTS["tag"] == [tag.name for tag in Tag.objects.all()]
    for code in languages.known():
        assert len(vocabulary.meanings("tag", code)) == 24, code


def test_an_operator_adds_a_language_and_rewords_another_with_a_file_each(tmp_path):
    site, folder = Site(tmp_path), tmp_path / "data/languages"
    folder.mkdir(parents=True)
    call_command("update_catalogues", folder / "nl.po")
    blank = (folder / "nl.po").read_text()
    (folder / "de.po").write_text(HEADER + 'msgid "Nearby"\nmsgstr "Ums Eck"\n')
    script = """if True:
        import django, json; django.setup()
        from django.utils.translation import gettext
        from apps.catalog.local_names import country
        from apps.core import languages
        said = [languages.known()["nl"], languages.script_texts("nl")["texts"]]
        for code in "nl", "de":
            with languages.override(code):
                said += [gettext("Nearby"), gettext("Map"), country("AT")]
        print(json.dumps(said))
    """
    site.program, site.folder = [site.program[0], "-c", script], site.program[1].parent
    site.env["DJANGO_SETTINGS_MODULE"] = "placemusic.settings"
    for word in ["Dichtbij", "In de buurt"]:  # What was compiled from the first is not used again.
        text = blank.replace('"Nearby"\nmsgstr ""', f'"Nearby"\nmsgstr "{word}"')
        text = text.replace('"Zoom in"\nmsgstr ""', '"Zoom in"\nmsgstr "Inzoomen"')
        (folder / "nl.po").write_text(text, encoding="utf-8-sig", newline="\r\n")
        assert json.loads(site.run().stdout) == [
            *("Nederlands", {"Zoom in": "Inzoomen"}),
            *(word, "Map", "Oostenrijk"),
            *("Ums Eck", "Karte", "Österreich"),
        ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("dutch.po", HEADER, "must be named for a language"),
        ("nl.po", "Nearby = Dichtbij", "is not a .po file in UTF-8"),
        ("nl.po", HEADER + 'msgid "Café"\nmsgstr ""', "is not a .po file in UTF-8"),
        ("nl.po", HEADER + 'msgid "%(number)s m"\nmsgstr "%(getal)s m"', "line 4: .* placeholders"),
        ("nl.po", HEADER + 'msgid "%(number)s m"\nmsgstr "%(number) m"', "placeholders"),
        ("nl.po", HEADER + 'msgid "%(number)s m"\nmsgstr "%(number)d m"', "placeholders"),
    ],
)
def test_a_faulty_file_is_named_at_the_start(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, encoding="cp1252")
    with pytest.raises(SystemExit, match=f"{name}.*{message}"):
        translations.compiled(tmp_path / name, tmp_path / "compiled")


def test_only_a_po_file_is_updated(tmp_path):
    with pytest.raises(CommandError, match=r"must end in \.po"):
        call_command("update_catalogues", tmp_path / "nl.txt")
