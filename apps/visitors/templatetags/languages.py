"""The page's language, and stored words and measures as its readers write them."""

from functools import cache
from typing import Any

from django import template
from django.conf import settings
from django.utils.html import json_script
from django.utils.translation import get_language, gettext

from apps.catalog import local_names
from apps.catalog.models import Place
from apps.core import languages, vocabulary
from apps.core.identity import shown_identity
from apps.game.categories import Category
from apps.game.views import CATEGORY_NAMES
from apps.knowledge.labels import city_name_at
from apps.recommendations.nearby import Spot
from apps.tagging.words import local_name

register = template.Library()


@register.simple_tag
def language_tag() -> str:
    return get_language() or settings.LANGUAGE_CODE


@register.simple_tag
def script_texts() -> str:
    return _script_texts(languages.active())


@cache
def _script_texts(code: str) -> str:
    found = languages.script_texts(code)
    return json_script(found, "script-texts") if found["texts"] else ""


@register.inclusion_tag("visitors/language_switch.html", takes_context=True)
def language_switch(context: template.Context) -> dict[str, Any]:
    """Link to this page in each language. What answers a form has no address to link to."""
    request = context.get("request")
    if not (request and hasattr(request, "LANGUAGE_CODE") and request.method == "GET"):
        return {}
    query, active, links = request.GET.copy(), languages.active(), []
    for code in shown_identity().offered_languages:
        query[languages.PARAMETER] = code
        links.append((query.urlencode(), languages.tag(code), languages.known()[code]))
    return {"links": links, "code": active, "name": languages.known()[active]}


@register.filter
def word(tag: object) -> str:
    return local_name(str(tag))


@register.filter
def term(text: str) -> str:
    return vocabulary.term(text)


@register.filter
def sound(text: str) -> str:
    """Return a genre, or a quality that a search listened for."""
    return vocabulary.sound(text)


@register.filter
def category(name: str) -> str:
    return str(CATEGORY_NAMES[Category(name)])


@register.filter
def licence(text: str) -> str:
    return vocabulary.licence(text)


@register.filter
def city(place: Place | Spot) -> str:
    return city_name_at(place.city, (place.latitude, place.longitude))


@register.filter
def whereabouts(place: Place | Spot) -> str:
    """What is near the reader goes without its country."""
    return local_names.whereabouts(city(place), place.country if isinstance(place, Place) else "")


@register.filter
def distance(distance_m: float) -> str:
    """Round to ten metres: neither a phone nor a place has a more exact position."""
    return languages.show_distance(max(round(distance_m, -1), 10))


@register.filter
def minutes(duration_s: float) -> str:
    """Return "25 min", "2 h" or "2 h 5 min"."""
    hours, rest = divmod(max(round(duration_s / 60), 1), 60)
    if not hours:
        text = gettext("%(minutes)s min")
    else:
        text = gettext("%(hours)s h %(minutes)s min") if rest else gettext("%(hours)s h")
    return text % {"hours": hours, "minutes": rest}
