"""The weights and the eras, and what other weights would do to a place before they are saved."""

from contextlib import nullcontext
from dataclasses import asdict, fields
from itertools import groupby
from typing import Any, NamedTuple

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin
from unfold.widgets import UnfoldAdminDecimalFieldWidget

from apps.catalog.models import Place
from apps.core.forms import ConcurrentEditMixin
from apps.core.transactions import locked
from apps.knowledge.models import AddedFact, Weighting
from apps.knowledge.relatedness import Relatedness, musicians_with_tracks
from apps.knowledge.spreading.weights import Weights

SHOWN = 10


class Row(NamedTuple):
    name: str
    score: float
    reasons: list[str]
    position_now: int | None


def preview(place: Place, weights: Weights) -> list[Row]:
    ids = musicians_with_tracks()
    (now,), (then,) = (Relatedness.read(ids, w).for_places([place]) for w in (None, weights))
    positions = {index: position for position, index in enumerate(now.scored.top(len(ids)), 1)}
    musicians = then.scored.scorer.musicians
    return [
        Row(musicians[i].name, float(then.scores[i]), then.reasons(i), positions.get(i))
        for i in then.scored.top(SHOWN)
    ]


class WeightFields(forms.Form):
    place = forms.ModelChoiceField(
        Place.objects.all(),
        required=False,
        label="Preview on",
        widget=AutocompleteSelect(AddedFact._meta.get_field("place"), admin.site),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for weight in fields(Weights):
            self.fields[weight.name] = forms.FloatField(
                label=weight.metadata["label"],
                min_value=0,
                max_value=weight.metadata["most"],
                help_text=f"By default {weight.default}.",
                widget=UnfoldAdminDecimalFieldWidget,
            )

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        grouped = groupby(fields(Weights), lambda weight: weight.metadata["group"])
        return [(title, [self[weight.name] for weight in group]) for title, group in grouped]

    def weights(self) -> Weights:
        return Weights(**{w.name: self.cleaned_data[w.name] for w in fields(Weights)})


class WeightsForm(ConcurrentEditMixin, WeightFields):
    pass


@admin.register(Weighting)
class WeightingAdmin(ModelAdmin):
    """There is one set of weights, so its form stands where the list would."""

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.weights_view)
        return [path("", view, name="knowledge_weighting_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def weights_view(self, request: HttpRequest) -> HttpResponse:

        may_save, saves = self.has_change_permission(request), "save" in request.POST
        if not self.has_view_permission(request) or (saves and not may_save):
            raise PermissionDenied
        with locked("weights") if saves else nullcontext():
            form = WeightsForm(request.POST or None, initial=asdict(Weighting.current()))
            if saves and form.is_valid():
                Weighting.objects.update_or_create(
                    id=1, defaults={"values": asdict(form.weights())}
                )
                self.message_user(request, "The weights are saved, and rankings will follow.")
                return redirect("admin:knowledge_weighting_changelist")
        rows = None
        if form.is_valid():
            if place := form.cleaned_data["place"]:
                rows = preview(place, form.weights())
            else:
                form.add_error("place", "Choose a place to preview the weights on.")
        context = {
            **self.admin_site.each_context(request),
            "title": "Weights",
            "opts": self.opts,
            "form": form,
            "rows": rows,
            "may_save": may_save,
        }
        return render(request, "knowledge/weights.html", context)
