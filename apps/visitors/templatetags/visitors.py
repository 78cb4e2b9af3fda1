import random
from functools import cache
from typing import Any

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

from apps.catalog.models import Track
from apps.visitors.contours import contours
from apps.visitors.queries import places_playing

register = template.Library()

PALETTES = ["violet", "sea", "wine", "forest", "night", "ember"]  # See visitors.css.


@register.inclusion_tag("visitors/artwork.html")
def artwork(seed: int) -> dict[str, Any]:
    return {"contours": contours(random.Random(seed))}


@register.inclusion_tag("visitors/where_it_plays.html")
def where_it_plays(track: Track) -> dict[str, Any]:
    return {"places": places_playing(track)}


@register.filter
def palette(item_id: int) -> str:
    return PALETTES[item_id % len(PALETTES)]


@register.simple_tag
@cache  # A page has some fifty.
def icon(name: str) -> str:
    sprite = static("visitors/icons.svg")
    return format_html(
        '<svg class="icon is-{1}" aria-hidden="true"><use href="{0}#{1}"/></svg>', sprite, name
    )
