"""The walk's form: its stops are one field, which guides/editor.js edits on a map."""

from typing import Annotated, Any

import msgspec
from django import forms
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.safestring import SafeString
from msgspec import Meta
from unfold import widgets

from apps.catalog.map_clusters import bounds_of, tiles
from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.guides.gpx import MAX_PASSING_M, MIN_PASSING_M, read_route, stops_along
from apps.guides.itineraries import MAX_STOPS, PASSING_M, checked_itinerary
from apps.guides.models import Stop, Walk
from apps.guides.models.walks import (
    DEFAULT_SPEED_KM_H,
    DEFAULT_VISIT_S,
    MAX_SPEED_KM_H,
    MAX_VISIT_S,
    MIN_SPEED_KM_H,
)
from apps.guides.planning.lines import unwrapped
from apps.guides.stops import stops_at

Visits = list[
    tuple[Annotated[int, Meta(ge=1, le=10**18)], Annotated[int, Meta(ge=0, le=MAX_VISIT_S)]]
]


def describe(place: Place) -> dict[str, Any]:
    """Return what the editor knows of a place."""
    return {
        "id": place.pk,
        "name": place.name,
        "note": ", ".join(
            filter(None, [place.kind, place.whereabouts, "draft" * (not place.is_published)])
        ),
        "position": None if place.latitude is None else [place.latitude, place.longitude],
    }


def read_visits(text: str | None) -> Visits:
    try:
        return msgspec.json.decode(text or "[]", type=Visits)
    except msgspec.DecodeError:
        raise ExpectedError(
            f"The stops could not be read. A visit may take {MAX_VISIT_S // 60} minutes at most."
        ) from None


class StopsWidget(forms.Widget):
    """Its value is JSON: a [place id, seconds] pair for each stop."""

    route: list[Any]

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        try:
            visits = read_visits(value)
        except ExpectedError:
            visits = []
        places = Place.objects.in_bulk([place_id for place_id, _ in visits])
        setup = {
            "stops": [describe(places[pk]) | {"visitS": s} for pk, s in visits if pk in places],
            "route": unwrapped(self.route),
            "bounds": bounds_of(Place.objects.all()),
            "placesUrl": reverse("admin:guides_walk_places"),
            "defaultVisitS": DEFAULT_VISIT_S,
            "maxVisitS": MAX_VISIT_S,
            "maxStops": MAX_STOPS,
        }
        context = {"name": name, "value": value or "[]", "setup": setup, "tiles": tiles()}
        return render_to_string("guides/editor.html", context)

    def id_for_label(self, id_: str) -> str:
        return "walk-search"


class StopsField(forms.CharField):
    widget = StopsWidget
    replaced_by = "gpx"

    def describe(self, value: str) -> str:
        visits = read_visits(value)
        places = Place.objects.in_bulk([place_id for place_id, _ in visits])
        return ", ".join(f"{places[pk]} ({visit_s / 60:g} min)" for pk, visit_s in visits)


class WalkForm(forms.ModelForm):
    # The model checks its limits only after `clean`, which divides by it.
    speed_km_h = forms.FloatField(
        label="Walking speed (km/h)",
        initial=DEFAULT_SPEED_KM_H,
        min_value=MIN_SPEED_KM_H,
        max_value=MAX_SPEED_KM_H,
        widget=widgets.UnfoldAdminDecimalFieldWidget,
    )
    itinerary = StopsField(label="Stops", required=False)
    gpx = forms.FileField(
        label="GPX file",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget({"accept": ".gpx,application/gpx+xml"}),
        help_text="When you save, its track becomes the route, and the published places that it "
        "passes replace the stops.",
    )
    passing_m = forms.IntegerField(
        label="Take places within (m)",
        required=False,
        initial=PASSING_M,
        min_value=MIN_PASSING_M,
        max_value=MAX_PASSING_M,
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )
    forget_route = forms.BooleanField(
        label="Forget the route",
        required=False,
        widget=widgets.UnfoldBooleanSwitchWidget,
        help_text="Keep the stops, and go straight from each to the next.",
    )

    instance: Walk
    stops: list[Stop]  # Once it is valid.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stops = self.instance.stops.values_list("place", "visit_s") if self.instance.pk else []
        self.initial["itinerary"] = msgspec.json.encode(list(stops)).decode()
        self.fields["itinerary"].widget.route = self.instance.route
        for name, field in self.fields.items():
            if name.startswith("description"):
                field.widget.attrs["rows"] = 3

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        sent, field = self.cleaned_data, "gpx" if self.cleaned_data["gpx"] else "itinerary"
        try:
            if file := sent["gpx"]:
                route = read_route(file.name, file)
                self.stops = stops_along(route, sent["passing_m"] or PASSING_M, DEFAULT_VISIT_S)
                self._keep_visits(read_visits(sent["itinerary"]))
            else:
                route = [] if sent["forget_route"] else self.instance.route
                self.stops = stops_at(read_visits(sent["itinerary"]), Place.objects.all())
            if not (route or self.stops):
                raise ExpectedError("Add at least one stop, or choose a GPX file.")
            checked_itinerary(self.stops, route, sent["speed_km_h"])
        except ExpectedError as error:
            self.add_error(field, str(error))
        else:
            self.instance.route = route

    def _keep_visits(self, visits: Visits) -> None:
        """A new route does not undo the times that the curator gave its places."""
        visits_s = dict(visits)
        for stop in self.stops:
            stop.visit_s = visits_s.get(stop.place_id, stop.visit_s)
