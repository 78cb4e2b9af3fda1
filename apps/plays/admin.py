"""Who listened: a period's chart and lists, and its export."""

import codecs
import io
import json
from datetime import date
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from unfold.admin import ModelAdmin

from apps.plays import reports
from apps.plays.forms import PeriodForm
from apps.plays.models import DailyCount

SERIES = {"Scans": "#d97706", "Plays": "var(--color-primary-500)"}
_INK = {"color": "#838a97"}  # For light and dark alike.
CHART_OPTIONS = {
    "animation": False,
    "maintainAspectRatio": False,
    "interaction": {"mode": "index", "intersect": False},
    "plugins": {"legend": {"align": "end", "labels": _INK}},
    "scales": {
        "x": {"grid": {"display": False}, "ticks": _INK | {"maxTicksLimit": 8, "maxRotation": 0}},
        "y": {"suggestedMax": 5, "ticks": _INK | {"precision": 0}},
    },
}


@admin.register(DailyCount)
class DailyCountAdmin(ModelAdmin):
    """Single rows say little, so the report stands where their list would."""

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.report_view)
        return [path("", view, name="plays_dailycount_changelist")]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def report_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = {"title": "Scans and plays", "form": (form := PeriodForm(request.GET))}
        if form.is_valid():
            if wanted := request.GET.get("export"):
                return _download(**form.cleaned_data, totals=wanted == "totals")
            context |= _report(**form.cleaned_data)
        return render(request, "plays/report.html", self.admin_site.each_context(request) | context)


def _report(first: date, last: date) -> dict[str, Any]:
    counts, timeline = reports.counts_between(first, last), reports.timeline(first, last)
    scans, plays = series = list(zip(*timeline.values(), strict=True))
    datasets = [
        {"label": label, "backgroundColor": colour, "data": numbers}
        for (label, colour), numbers in zip(SERIES.items(), series, strict=True)
    ]
    return {
        "first": first,
        "last": last,
        "scans": sum(scans),
        "plays": sum(plays),
        "timeline": timeline.items(),
        "chart": json.dumps({"labels": list(timeline), "datasets": datasets}),
        "chart_options": json.dumps(CHART_OPTIONS),
        **{f"{kind}s": reports.leaders(counts, kind) for kind in ("place", "walk", "track")},
    }


def _download(first: date, last: date, *, totals: bool) -> HttpResponse:
    reports.write_plays(text := io.StringIO(), reports.counts_between(first, last), totals=totals)
    name = f"plays{'-by-track' * totals}-{first}-to-{last}.csv"
    return HttpResponse(
        codecs.BOM_UTF8 + text.getvalue().encode(),  # Without the mark, Excel garbles every accent.
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
