"""The catalogues of translations: one .po file a language, compiled when it is first seen.

Django reads only .mo files. Each is kept in a folder named for its source's hash, so none is stale.
The settings import this module.
"""

import gettext
import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf.locale import LANG_INFO

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

SHIPPED = Path(__file__).resolve().parent / "locale"
PLACEHOLDER = re.compile(r"%\(\w+\)[sd]")
# A script cannot evaluate a plural rule, so it gets a table. Above it, rules repeat every hundred.
PLURALS_LISTED = 200


def sources(*folders: Path) -> list[Path]:
    """Return the catalogues, named as de.po and pt_BR.po are. A later one outranks an earlier."""
    return [path for folder in folders for path in sorted(folder.glob("[!.]*.po"))]


def language_of(source: Path) -> tuple[str, str]:
    """Return Django's code for a catalogue's language, and its own name for itself."""
    code = source.stem.lower().replace("_", "-")
    if code not in LANG_INFO or not (name := LANG_INFO[code].get("name_local")):
        raise SystemExit(f"{source} must be named for a language that Django knows, as nl.po is.")
    return code, f"{name[0].upper()}{name[1:]}"


def compiled(source: Path, cache: Path) -> Path:
    """Return a folder for LOCALE_PATHS, which also holds the scripts' texts as `CODE.json`."""
    code, _ = language_of(source)
    digest = hashlib.sha256(source.read_bytes() + Path(__file__).read_bytes()).hexdigest()
    if not (folder := cache / f"{code}-{digest[:16]}").exists():
        catalogue = read(source)
        try:
            cache.mkdir(exist_ok=True)
            aside = Path(tempfile.mkdtemp(dir=cache))
            try:
                _write(catalogue, code, aside)
                aside.rename(folder)
            finally:
                shutil.rmtree(aside, ignore_errors=True)
        except OSError as error:
            if not folder.exists():  # Or else another process was quicker.
                raise SystemExit(f"{cache} cannot be written: {error.strerror}.") from error
    return folder


def read(source: Path) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po

    try:
        lines = source.read_text(encoding="utf-8-sig").splitlines()
        catalogue = read_po(lines, abort_invalid=True)
        gettext.c2py(catalogue.plural_expr)
    except (PoFileError, ValueError) as error:
        raise SystemExit(f"{source} is not a .po file in UTF-8: {error}") from error
    for message in catalogue:
        if message.id and not message.fuzzy and not _can_be_filled(message):
            raise SystemExit(
                f"{source}, line {message.lineno}: a translation may use only the placeholders "
                f"of its text, spelt alike, and %% for a per cent sign: {forms(message.id)[0]}"
            )
    return catalogue


def forms(text: str | list[str] | tuple[str, ...] | None) -> list[str]:
    """Return a text, or each of its plural forms."""
    return [text] if isinstance(text, str) else list(text or ())


def is_translated(message: "Message") -> bool:
    return bool(message.string) and all(forms(message.string)) and not message.fuzzy


def _can_be_filled(message: "Message") -> bool:
    if "%" not in (original := " ".join(forms(message.id))):
        return not PLACEHOLDER.search(" ".join(forms(message.string)))
    names = set(PLACEHOLDER.findall(original))
    return all(
        set(PLACEHOLDER.findall(form)) <= names
        and "%" not in PLACEHOLDER.sub("", form.replace("%%", ""))
        for form in forms(message.string)
    )


def _write(catalogue: "Catalog", code: str, folder: Path) -> None:
    from babel.messages.mofile import write_mo
    from django.utils.translation import to_locale

    messages = folder / to_locale(code) / "LC_MESSAGES"
    messages.mkdir(parents=True)
    with (messages / "django.mo").open("wb") as file:
        write_mo(file, catalogue)
    texts = {
        "\x04".join(filter(None, [message.context, forms(message.id)[0]])): message.string
        for message in catalogue
        if is_translated(message) and any(path.endswith(".js") for path, _ in message.locations)
    }
    plural = gettext.c2py(catalogue.plural_expr)
    plurals = "".join(str(plural(count)) for count in range(PLURALS_LISTED))
    (folder / f"{code}.json").write_text(json.dumps({"plurals": plurals, "texts": texts}))
