"""Setting a study up. What is done with it afterwards is in `study_actions`."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from unfold.decorators import display

from apps.core.identity import public_url
from apps.evaluation import jobs, kinds, lifecycle
from apps.evaluation.admin.forms import StudyForm
from apps.evaluation.admin.study_actions import RunningAdmin
from apps.evaluation.models import Kind, Study
from apps.evaluation.reports.responses import participants
from apps.recommendations.models import Method

ABOUT = ["title", "slug", "kind", "consent", "contact", "is_supervised"]
SIZES = ["size", "size_each", "listening_s"]
DESIGN = {
    Kind.SUITING: ["methods", "places", *SIZES],
    Kind.TAGS: SIZES,
    Kind.LIKENESS: ["measure", *SIZES],
    Kind.BLACKLIST: ["play_minutes"],
}
ALL_DESIGN = ["methods", "places", "measure", *SIZES, "play_minutes"]
EDITABLE_LATER = ["title", "contact"]


@admin.register(Study)
class StudyAdmin(RunningAdmin):
    form = StudyForm
    list_display = ["title", "kind", "status", "taking_part", "results"]
    list_filter = ["state", "kind"]
    search_fields = ["title", "slug"]
    autocomplete_fields = ["places"]
    view_on_site = False  # It would make the researcher a participant. The panel has a preview.
    warn_unsaved_form = True
    list_before_template = "evaluation/admin/introduction.html"
    change_form_outer_before_template = "evaluation/admin/panel.html"
    # In JavaScript. Where the kind is read-only, the page has only that kind's fields.
    conditional_fields = {
        name: f"typeof kind == 'undefined' || {[k.value for k in Kind if name in DESIGN[k]]}"
        ".includes(kind)"
        for name in ALL_DESIGN
    }

    class Media:
        css = {"all": ["evaluation/report.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        people = Count("participants", filter=Q(participants__is_preview=False))
        return super().get_queryset(request).annotate(people=people).order_by("-pk")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        design = ALL_DESIGN
        if self._is_frozen(request, obj):
            design = ["compared" if f == "methods" else f for f in DESIGN[Kind(obj.kind)]]
        return [(None, {"fields": ABOUT}), ("Design", {"fields": design})]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        """What people consented to and were asked stays as it was."""
        frozen = [name for name in [*ABOUT, *ALL_DESIGN, "compared"] if name not in EDITABLE_LATER]
        return frozen if self._is_frozen(request, obj) else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return {} if obj else {"slug": ["title"]}

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if context["original"]:
            study = Study.objects.get(pk=context["original"].pk)  # As stored, not as typed.
            stimuli = study.stimuli.count() if study.frozen_at else 0
            context["panel"] = {
                "study": study,
                "job": jobs.last_drawing(study.pk) if study.is_draft else None,
                "link": public_url(request, study.get_absolute_url()),
                "stimuli": stimuli,
                "withdrawn": stimuli and stimuli - len(kinds.questions_of(study).playable(study)),
                "people": participants(study).count(),
                "finished": participants(study).exclude(finished_at=None).count(),
            }
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Study, form: Any, change: bool) -> None:
        """Write only what was edited and still may be: a job may just have opened the study."""
        if not change:
            return obj.save()
        stored = Study.objects.get(pk=obj.pk)
        edited = [name for name in form.changed_data if name != "places"]
        obj.state = stored.state
        if not stored.is_draft:
            edited = [name for name in edited if name in EDITABLE_LATER]
        elif form.has_changed():
            obj.frozen_at = None
            edited.append("frozen_at")
        return obj.save(update_fields=edited)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        if form.instance.is_draft:
            super().save_related(request, form, formsets, change)
            jobs.draw_stimuli.enqueue(study_id=form.instance.pk, then_open=False)

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:evaluation_study_change", obj.pk)

    def response_post_save_change(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:evaluation_study_change", obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        counts = {study: participants(study).count() for study in objs}
        lines = [
            f"{study}, erasing {count} participants with their answers, tag votes and game words"
            for study, count in counts.items()
        ]
        return lines, {"studies": len(counts), "participants": sum(counts.values())}, set(), []

    def delete_model(self, request: HttpRequest, obj: Study) -> None:
        lifecycle.delete(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Study]) -> None:
        for study in queryset:
            lifecycle.delete(study)

    @display(ordering="state", label={"Open": "success", "Draft": "warning"})
    def status(self, study: Study) -> str:
        return study.get_state_display()

    @display(description="Participants", ordering="people")
    def taking_part(self, study: Any) -> int:
        return study.people

    @display
    def results(self, study: Study) -> str:
        url = reverse("admin:evaluation_study_report", args=[study.pk])
        return "" if study.is_draft else format_html('<a class="pm-link" href="{}">Report</a>', url)

    @display(description="Methods")
    def compared(self, study: Study) -> str:
        return ", ".join(str(Method(method).label) for method in study.methods)

    def _is_frozen(self, request: HttpRequest, study: Study | None) -> bool:
        return study is not None and not (study.is_draft and self.has_change_permission(request))
