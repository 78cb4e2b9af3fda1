"""Model versions: how each scored, and a curator's choice among them."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin
from unfold.decorators import display

from apps.core.read_only import ReadOnly
from apps.jobs.models import Job, Status
from apps.tagging.jobs import autotag, compare_with_paper, put_in_use
from apps.tagging.models import ModelVersion, TaggerName

STATUS_COLOURS = {
    ModelVersion.Status.IN_USE.label: "success",
    ModelVersion.Status.HELD.label: "warning",
}


@dataclass(frozen=True)
class Series:
    role: str
    label: str
    roc_aucs: list[float | None]

    @property
    def mean(self) -> float | None:
        """A mean over fewer words than its neighbour's would mislead, so there is none."""
        known = [value for value in self.roc_aucs if value is not None]
        return fmean(known) if len(known) == len(self.roc_aucs) else None


def scoreboard(version: ModelVersion) -> dict[str, Any]:
    """Lay out the per-tag scores of a version and its two rivals, for the chart and the table."""
    words = sorted(version.scores)
    series = [
        Series(role, label, [scores.get(word, {}).get("roc_auc") for word in words])
        for role, label, scores in [
            ("this", str(version), version.scores),
            ("previous", str(version.previous), version.previous_scores),
            ("paper", str(TaggerName.PAPER.label), version.paper_scores),
        ]
        if scores
    ]
    return {
        "series": series,
        "rows": [
            {"word": word, "roc_aucs": [s.roc_aucs[row] for s in series], **version.scores[word]}
            for row, word in enumerate(words)
        ],
        "chart": {"words": words, "series": [vars(s) for s in series]},
    }


@admin.register(ModelVersion)
class ModelVersionAdmin(ReadOnly, ModelAdmin):
    list_display = ["name", "state", "tagger", "labelled_tracks", "roc_auc", "change", "created_at"]
    fields = readonly_fields = ["state", "tagger", "created_at", "labelled_tracks", "tagged_from"]
    list_before_template = "tagging/versions/taggers.html"
    change_form_before_template = "tagging/versions/verdict.html"
    change_form_outer_after_template = "tagging/versions/scores.html"

    class Media:
        css = {"all": ["tagging/versions.css"]}

    def has_choose_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("tagging.change_modelversion")

    @display(description="Version", ordering="pk")
    def name(self, version: ModelVersion) -> str:
        return str(version)

    @display(description="Status", ordering="status", label=STATUS_COLOURS)
    def state(self, version: ModelVersion) -> str:
        return version.get_status_display()

    @display(description="ROC-AUC")
    def roc_auc(self, version: ModelVersion) -> str | None:
        return None if version.roc_auc is None else f"{version.roc_auc:.3f}"

    @display(description="Against the previous")
    def change(self, version: ModelVersion) -> str | None:
        return None if version.gain is None else f"{version.gain:+z.3f}"

    @display(description="Threshold")
    def tagged_from(self, version: ModelVersion) -> str:
        return f"A track gets a tag from a probability of {version.threshold:.2f}."

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {
            "in_use": ModelVersion.objects.in_use(),
            "taggers": TaggerName.choices,
            "job": Job.objects.filter(kind=autotag.name).first(),
            "may_choose": self.has_choose_permission(request),
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        version = context["original"]
        comparisons = Job.objects.filter(
            kind=compare_with_paper.name, arguments__version_id=version.pk
        )
        context |= scoreboard(version) | {
            "job": comparisons.exclude(status=Status.SUCCEEDED).first(),
            "may_choose": self.has_choose_permission(request),
        }
        return super().render_change_form(request, context, *args, **kwargs)

    def get_urls(self) -> list[URLPattern]:
        buttons: list[tuple[str, str, Callable[..., HttpResponse]]] = [
            ("run/", "run", self.run_tagger),
            ("<int:pk>/promote/", "promote", self.promote),
            ("<int:pk>/compare/", "compare", self.compare),
        ]
        return [
            path(
                route,
                self.admin_site.admin_view(require_POST(view)),
                name=f"tagging_modelversion_{name}",
            )
            for route, name, view in buttons
        ] + super().get_urls()

    def run_tagger(self, request: HttpRequest) -> HttpResponse:
        self._require_choose_permission(request)
        if (tagger := request.POST.get("tagger")) in TaggerName.values:
            autotag.enqueue(tagger=tagger)
        else:
            autotag.enqueue()
        return redirect("admin:tagging_modelversion_changelist")

    def promote(self, request: HttpRequest, pk: int) -> HttpResponse:
        self._require_choose_permission(request)
        version = get_object_or_404(ModelVersion, pk=pk)
        if version.can_be_promoted:
            put_in_use(version)
            self.log_change(request, version, "Put in use.")
            messages.success(request, f"{version} is in use until labels next change.")
        else:
            messages.warning(request, f"{version} is already in use, or its file has been pruned.")
        return redirect("admin:tagging_modelversion_changelist")

    def compare(self, request: HttpRequest, pk: int) -> HttpResponse:
        self._require_choose_permission(request)
        if get_object_or_404(ModelVersion, pk=pk).can_be_compared_with_paper:
            compare_with_paper.enqueue(version_id=pk)
        return redirect("admin:tagging_modelversion_change", pk)

    def _require_choose_permission(self, request: HttpRequest) -> None:
        if not self.has_choose_permission(request):
            raise PermissionDenied
