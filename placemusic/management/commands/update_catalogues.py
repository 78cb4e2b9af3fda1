from argparse import ArgumentParser
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from babel import UnknownLocaleError
from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import write_po
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.utils.translation import templatize, to_locale

from apps.core import vocabulary
from placemusic import translations

KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext")},
}
METHODS = {".py": "python", ".html": "python", ".js": "javascript"}


class Command(BaseCommand):
    help = "Give .po files the texts that they lack, and drop unused ones. A new file is created."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, help="Such as languages/nl.po.")

    def handle(self, *args: Any, files: list[Path], **options: Any) -> None:
        texts = marked_texts()
        for path in files:
            if path.suffix != ".po":
                raise CommandError(f"{path} must end in .po.")
            catalogue = translations.read(path) if path.exists() else _begin(path)
            catalogue.update(texts, no_fuzzy_matching=True, update_creation_date=False)
            content = BytesIO()
            write_po(content, catalogue, 100, ignore_obsolete=True, include_lineno=False)
            try:
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content.getvalue())
            except OSError as error:
                raise CommandError(f"{path} cannot be written: {error.strerror}.") from error
            left = sum(not translations.is_translated(one) for one in catalogue if one.id)
            self.stdout.write(f"{path}: {left} of {len(catalogue)} texts are not translated.")


def marked_texts() -> Catalog:
    """Django's `makemessages` would need gettext's programs, and a second file for scripts."""
    texts, root = Catalog(), settings.PACKAGE_DIR.parent
    for path in sorted([*root.glob("apps/**/*.*"), *root.glob("placemusic/**/*.*")]):
        for text, comments, context in _marked_in(path):
            where = path.relative_to(root).as_posix(), 0  # No line numbers, which would churn.
            texts.add(text, locations=[where], auto_comments=comments, context=context)
    for context, words in vocabulary.LISTS.items():
        for word in words:
            texts.add(word, locations=[("apps/core/vocabulary.py", 0)], context=context)
    return texts


def _marked_in(path: Path) -> Iterator[tuple[Any, list[str], str | None]]:
    if path.suffix not in METHODS:
        return
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":  # What Django makes of a template is Python but for its indents.
        source = "\n".join(map(str.strip, templatize(source, origin=str(path)).splitlines()))
    if "gettext" in source or " _(" in source:
        file, options = BytesIO(source.encode()), {"parse_template_string": True}
        found = extract(METHODS[path.suffix], file, KEYWORDS, ["Translators:"], options)
        for _, text, comments, context in found:
            yield text, comments, context


def _begin(path: Path) -> Catalog:
    code, _ = translations.language_of(path)
    try:
        return Catalog(to_locale(code), project="placemusic", header_comment="", fuzzy=False)
    except (UnknownLocaleError, ValueError) as error:
        raise CommandError(f"The plural forms of {code} are not known.") from error
