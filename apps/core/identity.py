"""The site's own name, look and offer, as every page and socket reads them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from django.conf import settings
from django.db import DatabaseError
from django.http import Http404, HttpRequest
from django.utils.functional import SimpleLazyObject

from apps.core.models import SiteIdentity
from apps.core.versioned_cache import versioned

View = TypeVar("View", bound=Callable[..., Any])
Switch = Literal["has_game", "has_survey", "has_song_search"]

SUBJECT = "site identity"

_last_read: SiteIdentity | None = None


@versioned(SUBJECT)
def current_identity() -> SiteIdentity:
    """All threads share the object, so do not change it."""
    global _last_read
    _last_read = SiteIdentity.objects.first() or SiteIdentity(pk=1)
    return _last_read


def last_identity() -> SiteIdentity:
    """Return what this process last read, without a query: for a page about an outage."""
    return _last_read or SiteIdentity(pk=1)


def shown_identity() -> SiteIdentity:
    """For what must answer even while the database cannot."""
    try:
        return current_identity()
    except DatabaseError:
        return last_identity()


def context(request: HttpRequest) -> dict[str, Any]:
    return {"identity": SimpleLazyObject(shown_identity)}


def requires(switch: Switch) -> Callable[[View], View]:
    """While the switch is off, the view is not there."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(*args: Any, **kwargs: Any) -> Any:
            if not getattr(current_identity(), switch):
                raise Http404
            return view(*args, **kwargs)

        return cast(View, checked)

    return decorate


def public_url(request: HttpRequest, path: str = "") -> str:
    """Return a path's address for use elsewhere, whichever address this request came by."""
    return (settings.PUBLIC_URL or request.build_absolute_uri("/").removesuffix("/")) + path
