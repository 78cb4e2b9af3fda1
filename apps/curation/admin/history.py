"""The list of edits, and what puts an admin's own edits in it."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST
from unfold.admin import ModelAdmin

from apps.curation.admin.narrowing import NarrowingAdmin
from apps.curation.history.models import MODELS, Edit, Reason
from apps.curation.history.recording import note, recording
from apps.curation.history.reverting import may_revert, revert_edits
from apps.jobs.progress import Progress
from apps.jobs.read_only import ReadOnly

REVERTED_AT_ONCE = 100  # More than this go to a job.
ERRORS_SHOWN = 5


def history_url(kind: str, item_id: Any) -> str:
    query = {"kind__exact": kind, "item_id": item_id}
    return reverse("admin:curation_edit_changelist", query=query)


class RecordedAdmin(ModelAdmin):
    """Records what its pages change, and shows that as the item's history."""

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        item = request.method == "POST" and object_id and self.get_object(request, object_id)
        if not item:
            return super().changeform_view(request, object_id, *args, **kwargs)
        with recording(self.model, [item.pk], request.user, Reason.FORM):
            return super().changeform_view(request, object_id, *args, **kwargs)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        note([obj], request.user, Reason.ADDITION)
        return super().log_addition(request, obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        note(queryset, request.user, Reason.DELETION)
        return super().log_deletions(request, queryset)

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if (item := self.get_object(request, object_id)) is None:
            raise Http404
        return redirect(history_url(self.opts.model_name, item.pk))


@admin.register(Edit)
class EditAdmin(ReadOnly, NarrowingAdmin):
    list_display = ["item", "what", "how", "author_name", "made_at", "undo"]
    list_display_links = None
    list_filter = ["kind", "reason", "is_reverted"]
    list_per_page = 50
    search_fields = ["item_name", "author_name"]
    sortable_by = ()
    fields = ["item", "what", "how", "author_name", "made_at"]
    actions = ["revert_selected"]

    class Media:
        css = {"all": ["curation/reviewing.css"]}

    def has_revert_permission(self, request: HttpRequest) -> bool:
        """For some edits, that is. Each is checked again as it is reverted."""
        changing = (f"{model._meta.app_label}.change_{kind}" for kind, model in MODELS.items())
        return any(map(request.user.has_perm, [*changing, "tagging.change_decision"]))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.revert_view))
        return [
            path("<int:edit_id>/revert/", view, name="curation_edit_revert"),
            *super().get_urls(),
        ]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        for edit in changelist.result_list:
            edit.is_offered = edit.can_be_reverted and may_revert(request.user, edit)
        return changelist

    def revert_view(self, request: HttpRequest, edit_id: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        edit = get_object_or_404(Edit, pk=edit_id)
        if not may_revert(request.user, edit):
            raise PermissionDenied
        self._revert(request, [edit.pk])
        return redirect(history_url(edit.kind, edit.item_id))

    @admin.action(description="Revert these edits", permissions=["revert"])
    def revert_selected(self, request: HttpRequest, edits: QuerySet[Edit]) -> None:
        edit_ids = list(edits.values_list("pk", flat=True))
        if len(edit_ids) <= REVERTED_AT_ONCE:
            self._revert(request, edit_ids)
        else:
            revert_edits.enqueue(edit_ids=edit_ids, author_id=request.user.pk)
            messages.success(request, f"A job is reverting these {len(edit_ids):,} edits.")

    def _revert(self, request: HttpRequest, edit_ids: list[int]) -> None:
        progress = Progress()
        revert_edits.function(progress, edit_ids, request.user.pk)
        if count := progress.counts["reverted"]:
            messages.success(request, f"Reverted {count} edit{pluralize(count)}.")
        for error in progress.errors[:ERRORS_SHOWN]:
            messages.error(request, error)
        if more := len(progress.errors[ERRORS_SHOWN:]):
            messages.error(request, f"{more} more could not be reverted.")

    @admin.display
    def item(self, edit: Edit) -> str:
        if edit.kind not in MODELS:
            return edit.item_name
        page = reverse(
            f"admin:{edit.model._meta.app_label}_{edit.kind}_change", args=[edit.item_id]
        )
        return format_html('<a class="pm-link" href="{}">{}</a>', page, edit.item_name)

    @admin.display(description="Changes")
    def what(self, edit: Edit) -> str:
        return render_to_string("curation/edit_lines.html", {"lines": edit.lines})

    @admin.display
    def how(self, edit: Edit) -> str:
        if edit.reason != Reason.BULK:
            return edit.get_reason_display()
        batch = reverse("admin:curation_edit_changelist", query={"batch": str(edit.batch)})
        return format_html('<a class="pm-link" href="{}">{}</a>', batch, edit.get_reason_display())

    @admin.display(description="")
    def undo(self, edit: Any) -> str:
        if not edit.is_offered:
            return "Reverted" if edit.is_reverted else ""
        # The list is itself a form, and so lends the button its CSRF token.
        return format_html(
            '<button class="pm-button is-plain" formaction="{}" formnovalidate>Revert</button>',
            reverse("admin:curation_edit_revert", args=[edit.pk]),
        )
