"""Asking for the bundle of a walk or a city."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.core.names import fold
from apps.guides.models import Bundle, Walk

MAX_BUNDLES = 200  # Of curators, and as many again of apps.
UNWANTED_AFTER = timedelta(days=30)  # By then every copy of it has expired.


def places_in(city: str, country: str) -> QuerySet[Place]:
    """Return a city's published places, however they spell it, and if they name no country."""
    published = Place.objects.filter(is_published=True).exclude(city="")
    spellings, wanted = published.order_by().values_list("city", flat=True).distinct(), fold(city)
    places = published.filter(city__in=[one for one in spellings if fold(one) == wanted])
    return places.filter(country__in=[country, ""]) if country else places


def bundle_for(
    walk: Walk | None = None, city: str = "", country: str = "", *, by_app: bool = False
) -> Bundle:
    """Return the one bundle of a walk or a city. It is not saved if it is new."""
    if bool(walk) == bool(city):
        raise ExpectedError("Choose a walk or a city, but not both.")
    if walk and not walk.is_published:
        raise ExpectedError("This walk is a draft. Publish it first.")
    if walk:
        bundle = Bundle.objects.filter(walk=walk).first() or Bundle(walk=walk)
    else:
        bundle = _of_city(city, country)
    if bundle.pk is None:
        bundle.asked_on = timezone.localdate() if by_app else None
        if bundle.peers.exclude(pk__in=unwanted()).count() >= MAX_BUNDLES:
            raise no_room(bundle, f"{MAX_BUNDLES} bundles")
    return bundle


def no_room(bundle: Bundle, limit: str) -> ExpectedError:
    if bundle.asked_on:
        return ExpectedError(f"Apps may ask for {limit} in all. A curator can make this one.")
    return ExpectedError(f"Curators may keep {limit} in all. A curator must delete one.")


def note_asking(bundle: Bundle) -> None:
    """An app still wants it. This writes once a day at most."""
    if bundle.asked_on not in {None, today := timezone.localdate()}:
        Bundle.objects.filter(pk=bundle.pk).exclude(asked_on=None).update(asked_on=today)


def unwanted() -> QuerySet[Bundle]:
    return Bundle.objects.filter(asked_on__lt=timezone.localdate() - UNWANTED_AFTER)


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
