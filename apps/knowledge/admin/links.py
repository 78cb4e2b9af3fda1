from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from unfold.decorators import display
from unfold.widgets import UnfoldAdminRadioSelectWidget

from apps.catalog.signals import places_changed
from apps.core.admin import ModelAdmin
from apps.knowledge.graph.atlas import Atlas
from apps.knowledge.graph.descriptions import describe
from apps.knowledge.models import Link, Outcome
from apps.knowledge.rdf.iris import iri_of
from apps.knowledge.signals import graph_changed
from apps.knowledge.stored_graph import StoredGraph
from apps.knowledge.templatetags.knowledge import graph_link

COLOURS = {
    Outcome.REVIEW.label: "warning",
    Outcome.BY_IRI.label: "success",
    Outcome.BY_NAME.label: "success",
    Outcome.BY_CURATOR.label: "info",
}


class DecisionForm(forms.ModelForm):
    decision = forms.ChoiceField(
        label="Which is it?",
        required=False,
        widget=UnfoldAdminRadioSelectWidget,
        help_text="A graph IRI on the place's or musician's own page outranks this choice.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        atlas, link = Atlas(StoredGraph()), self.instance
        keys = dict.fromkeys([*link.candidates, *link.keys])
        labels = {
            key: format_html(
                '<span class="kn-candidate">{} {}</span>',
                graph_link(key, atlas.graph[key].title),
                describe(atlas, key),
            )
            for key in keys
        }
        choices = [*labels.items(), (Link.NONE, "None of these"), ("", "Leave it to placemusic")]
        self.fields["decision"].choices = choices  # type: ignore[attr-defined]


@admin.register(Link)
class LinkAdmin(ModelAdmin):
    form = DecisionForm
    list_display = ["name", "subject", "state", "found"]
    list_filter = ["outcome", "subject"]
    search_fields = ["name"]
    readonly_fields = ["subject", "belongs_to", "state"]
    fields = [*readonly_fields, "decision"]

    class Media:
        css = {"all": ["knowledge/admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Link]:
        links = Link.objects.exclude(name="").defer("profile")
        return links.order_by(*self.get_ordering(request))

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        return [Case(When(outcome=Outcome.REVIEW, then=0), default=1), "name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Link | None = None) -> bool:
        """A link goes with its place or musician, so it must not stop their deletion."""
        owner = "place" if obj and obj.place_id else "musician"
        return obj is not None and request.user.has_perm(f"catalog.delete_{owner}")

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        return super().render_change_form(
            request, context | {"show_delete": False}, *args, **kwargs
        )

    def save_model(self, request: HttpRequest, obj: Link, form: Any, change: bool) -> None:
        obj.decided_name = obj.name
        if obj.decision:
            obj.outcome = Outcome.BY_CURATOR  # It leaves the list now, not when it is next linked.
        obj.stamp = ""
        obj.save(update_fields=["decision", "decided_name", "outcome", "stamp"])
        if obj.place_id:
            Link.objects.filter(place=obj.place_id).update(stamp="")
            places_changed.send(Link, place_ids=[obj.place_id])
        else:
            graph_changed.send(Link)

    @display(description="Status", ordering="outcome", label=COLOURS)
    def state(self, link: Link) -> str:
        return link.get_outcome_display()

    @display(description="In the graph")
    def found(self, link: Link) -> str:
        if link.outcome == Outcome.REVIEW:
            return f"{len(link.candidates)} candidate{'s' * (len(link.candidates) > 1)}"
        return iri_of(link.keys[0]) if link.keys else ""

    @display(description="In the catalogue")
    def belongs_to(self, link: Link) -> str:
        if place := link.place:
            return ", ".join(filter(None, [place.name, place.city, place.get_country_display()]))
        tracks = list(link.musician.tracks.select_related("genre")[:3]) if link.musician else []
        return "; ".join(f"{t.title} ({t.genre or 'no genre'})" for t in tracks) or link.name
