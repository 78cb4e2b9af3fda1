"""A study's buttons and results in the admin."""

from collections.abc import Callable

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST, require_safe

from apps.core.admin import ModelAdmin
from apps.evaluation import jobs, lifecycle
from apps.evaluation.admin.forms import WeightsForm
from apps.evaluation.models import Study
from apps.evaluation.reports import results
from apps.evaluation.reports.results import report
from apps.search.models import CategoryWeights

VIEW, CHANGE = "evaluation.view_study", "evaluation.change_study"
ADOPT = "recommendations.change_categoryweights"

StudyView = Callable[[HttpRequest, Study], HttpResponse]


class RunningAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        routes: list[tuple[str, Callable, StudyView, list[str]]] = [
            ("open", require_POST, self.open, [CHANGE]),
            ("close", require_POST, self.close, [CHANGE]),
            ("preview", require_POST, self.preview, [VIEW]),
            ("adopt", require_POST, self.adopt, [VIEW, ADOPT]),
            ("report", require_safe, self.report, [VIEW]),
            ("print", require_safe, self.printable, [VIEW]),
            ("data", require_safe, self.data, [VIEW]),
        ]
        return [
            path(
                f"<int:pk>/{name}/",
                self.admin_site.admin_view(require_method(_on_study(view, permissions))),
                name=f"evaluation_study_{name}",
            )
            for name, require_method, view, permissions in routes
        ] + super().get_urls()

    def open(self, request: HttpRequest, study: Study) -> HttpResponse:
        if study.is_draft:
            jobs.draw_stimuli.enqueue(study_id=study.pk, then_open=True)
        else:
            lifecycle.set_open(study, is_open=True)
        self.log_change(request, study, "Asked to open it.")
        return redirect("admin:evaluation_study_change", study.pk)

    def close(self, request: HttpRequest, study: Study) -> HttpResponse:
        lifecycle.set_open(study, is_open=False)
        self.log_change(request, study, "Closed it.")
        return redirect("admin:evaluation_study_change", study.pk)

    def preview(self, request: HttpRequest, study: Study) -> HttpResponse:
        if study.frozen_at is None:
            messages.warning(request, "There is nothing to preview until its stimuli are drawn.")
            return redirect("admin:evaluation_study_change", study.pk)
        return redirect(study.url_of("study", is_preview=True))

    def adopt(self, request: HttpRequest, study: Study) -> HttpResponse:
        """Take the weights that the page showed, even if more ratings have come since."""
        form = WeightsForm(request.POST, instance=CategoryWeights.current())
        if form.is_valid():
            weights = form.save()
            self.log_change(request, weights, f"Adopted from the study “{study}”.")
            messages.success(request, f"Similar tracks now use these weights: {weights}.")
        else:
            messages.error(request, "Those weights cannot be used, so nothing was changed.")
        return redirect("admin:evaluation_study_report", study.pk)

    def report(self, request: HttpRequest, study: Study) -> HttpResponse:
        context = {
            **self.admin_site.each_context(request),
            "title": f"Report: {study}",
            "opts": self.opts,
            "original": study,
            "study": study,
            "sections": report(_opened(study), request.GET.dict()),
            "may_adopt": request.user.has_perm(ADOPT),
        }
        return render(request, "evaluation/admin/report.html", context)

    def printable(self, request: HttpRequest, study: Study) -> HttpResponse:
        sections = report(_opened(study), request.GET.dict())
        context = {"study": study, "sections": sections, "now": timezone.now()}
        return render(request, "evaluation/admin/printable.html", context)

    def data(self, request: HttpRequest, study: Study) -> HttpResponse:
        disposition = str(content_disposition_header(True, f"{study.slug}.zip"))
        headers = {"Content-Type": "application/zip", "Content-Disposition": disposition}
        return HttpResponse(results.archive(_opened(study)), headers=headers)


def _on_study(view: StudyView, permissions: list[str]) -> Callable[..., HttpResponse]:
    def checked(request: HttpRequest, pk: int) -> HttpResponse:
        if not request.user.has_perms(permissions):
            raise PermissionDenied
        return view(request, get_object_or_404(Study, pk=pk))

    return checked


def _opened(study: Study) -> Study:
    if study.is_draft:
        raise Http404("A draft has no results.")
    return study
