"""Asking for the bundle of a walk or a city."""

from django.db.models import QuerySet

from apps.catalog.models import Place
from apps.catalog.names import fold
from apps.guides.models import Bundle, Walk
from apps.jobs.errors import ExpectedError

MAX_BUNDLES = 200


def places_in(city: str, country: str) -> QuerySet[Place]:
    """Return a city's published places, however they spell it, and if they name no country."""
    published = Place.objects.filter(is_published=True).exclude(city="")
    spellings, wanted = published.order_by().values_list("city", flat=True).distinct(), fold(city)
    places = published.filter(city__in=[one for one in spellings if fold(one) == wanted])
    return places.filter(country__in=[country, ""]) if country else places


def bundle_for(walk: Walk | None = None, city: str = "", country: str = "") -> Bundle:
    """Return the one bundle of a walk or a city. It is not saved if it is new."""
    if bool(walk) == bool(city):
        raise ExpectedError("Choose a walk or a city, but not both.")
    if walk and not walk.is_published:
        raise ExpectedError("This walk is a draft. Publish it first.")
    if walk:
        bundle = Bundle.objects.filter(walk=walk).first() or Bundle(walk=walk)
    else:
        bundle = _of_city(city, country)
    if bundle.pk is None and Bundle.objects.count() >= MAX_BUNDLES:
        raise ExpectedError(f"A site may have {MAX_BUNDLES} bundles. A curator must delete one.")
    return bundle


def _of_city(city: str, country: str) -> Bundle:
    found = sorted(set(places_in(city, country).order_by().values_list("city", "country")))
    countries = sorted({code for _, code in found if code})
    if not found or (country and not countries and _has_country(city)):
        raise ExpectedError(f"No published place is in “{city}”{country and f' ({country})'}.")
    if len(countries) > 1:
        raise ExpectedError(
            f"There is a “{city}” in {len(countries)} countries. Give one: {', '.join(countries)}."
        )
    country = "".join(countries)
    for bundle in Bundle.objects.filter(walk=None, country=country).defer("holdings"):
        if fold(bundle.city) == fold(city):
            return bundle
    return Bundle(city=found[0][0], country=country)


def _has_country(city: str) -> bool:
    return places_in(city, "").exclude(country="").exists()
