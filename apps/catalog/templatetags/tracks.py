from django import template
from django.utils.translation import gettext

from apps.catalog.models import Track
from apps.core import vocabulary

register = template.Library()


@register.filter
def clock(duration_s: float) -> str:
    """Return "3:07", or "1:03:07" from an hour up."""
    minutes, seconds = divmod(round(duration_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@register.filter
def percentage(fraction: float) -> str:
    return f"{fraction:.0%}"


@register.filter
def byline(track: Track) -> str:
    musicians = ", ".join(track.musician_names) or gettext("Unknown musician")
    genres = ", ".join(map(vocabulary.sound, track.genre_names))
    return f"{musicians} · {genres}" if genres else musicians
