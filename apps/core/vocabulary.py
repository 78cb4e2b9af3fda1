"""Stored English words that visitors read in their own language. Any other is shown as it is."""

from django.utils.translation import pgettext


def word(name: str) -> str:
    """Return a tag's name."""
    return pgettext("tag", name)


def term(text: str) -> str:
    """Return a kind of place, a style or a genre."""
    return pgettext("term", text)
