"""From the slug in an address to the place or walk that it means."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from apps.catalog.models import Place, PlaceAlias
from apps.catalog.permissions import may_preview
from apps.core.lookups import Among
from apps.core.names import slug_of
from apps.guides.models import Walk
from apps.search.results import places_that_may_be_named

View = Callable[..., HttpResponse]

_TRAILING_ID = re.compile(r"(?:^|-)([0-9]{1,18})$")


def by_slug(model: type[Place | Walk]) -> Callable[[View], View]:
    """Give a view the item in place of its slug. Any slug but its present one redirects."""

    def decorate(view: View) -> View:
        @wraps(view)
        def find(request: HttpRequest, slug: str) -> HttpResponse:
            published: QuerySet[Any] = model.objects.filter(is_published=True)
            visible = model.objects.all() if may_preview(request, model) else published
            trailing = _TRAILING_ID.search(slug)
            item = visible.filter(pk=trailing[1]).first() if trailing else None
            if item and item.slug == slug:
                return view(request, item)
            # A name comes before an id: "pier-39" is Pier 39, and not the 39th place.
            merged: list[PlaceAlias] = []
            if model is Place:  # They are too many to read every name.
                ids = places_that_may_be_named(slug.lower())
                published = published.filter(Among("pk", ids))
                merged = _merged_into(visible, [*ids, int(trailing[1])] if trailing else ids)
            fitting = (
                [alias.place.slug for alias in merged if _slug(alias) == slug]
                or _slugs_named(published, slug.lower())
                or ([item.slug] if item else [])
                or list({alias.place.slug for alias in merged if _fits(alias, slug.lower())})
            )
            if len(fitting) != 1:
                raise Http404
            assert request.resolver_match
            # Not permanent, or a name that is changed back would send browsers round in circles.
            name = request.resolver_match.view_name
            return redirect(reverse(name, args=fitting, query=request.GET))

        return find

    return decorate


def _merged_into(places: QuerySet[Any], former_ids: list[int]) -> list[PlaceAlias]:
    """The signs of a place that was merged lead to the one that was kept."""
    is_visible = Exists(places.filter(pk=OuterRef("place")))
    merged = PlaceAlias.objects.filter(Among("former_id", former_ids), is_visible)
    return list(merged.select_related("place"))


def _slug(merged: PlaceAlias) -> str:
    return slug_of(str(merged), merged.former_id or 0)


def _fits(merged: PlaceAlias, slug: str) -> bool:
    """Does the slug have its id, under any name, or else its name alone?"""
    ending = f"-{merged.former_id}"
    return f"-{slug}".endswith(ending) or _slug(merged) == slug + ending


def _slugs_named(items: QuerySet[Any], bare_slug: str) -> list[str]:
    return [
        slug
        for pk, name in items.order_by().values_list("pk", "name")
        if (slug := slug_of(name, pk)) == f"{bare_slug}-{pk}"
    ]
