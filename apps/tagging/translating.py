"""The vocabulary in a reader's language."""

from django.conf import settings
from django.utils.translation.trans_real import parse_accept_lang_header

from apps.tagging.models.vocabulary import Tag, Translation


def tag_names(accept_language: str) -> dict[int, str]:
    """Return each tag's name by id, for a language code or a whole Accept-Language header.

    Each tag takes the most wanted language that it has, "pt" standing in for "pt-BR". Its own
    name counts as the site's language, and is the last resort.
    """
    languages = _in_order(accept_language)
    names = dict(Tag.objects.values_list("pk", "name"))
    translations = Translation.objects.filter(language__in=languages)
    for translation in sorted(translations, key=lambda t: -languages.index(t.language)):
        names[translation.tag_id] = translation.name
    return names


def _in_order(accept_language: str) -> list[str]:
    """Return the codes to try, as far as the site's own language, which every tag has."""
    own = settings.LANGUAGE_CODE.partition("-")[0]
    languages = []
    for code, quality in parse_accept_lang_header(accept_language):
        parts = code.split("-")
        if quality:
            languages += ["-".join(parts[:end]) for end in range(len(parts), 0, -1)]
        if own in languages:
            break
    return languages
