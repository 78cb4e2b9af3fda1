"""The list of edits, and what puts an admin's own edits in it."""

import re
from typing import Any
from uuid import uuid4

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.views.main import PAGE_VAR
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from apps.catalog.models import Place
from apps.core.admin import ModelAdmin
from apps.core.batches import batches
from apps.core.forms import SINCE
from apps.core.names import some_of
from apps.core.read_only import ReadOnly
from apps.core.transactions import CATALOGUE, lock_for_deletion, locked
from apps.curation.admin.actions import changed_since_asked
from apps.curation.admin.changelists import NarrowingAdmin
from apps.curation.history.imports import ADDABLE, updates_of
from apps.curation.history.recorder import note, recording
from apps.curation.history.reverts import may_revert
from apps.curation.history.undo import may_undo
from apps.curation.jobs.history import revert_edits, undo_import
from apps.curation.models import IMPORT, IMPORTED, MODELS, Edit, Reason, kind_of
from apps.jobs.progress import Progress

REVERTED_AT_ONCE = 100  # More than this go to a job.
DELETED_AT_ONCE = 200
ERRORS_SHOWN = 5


def history_url(kind: str, item_id: Any) -> str:
    return reverse("admin:curation_edit_changelist", query={"item": f"{kind}-{item_id}"})


def batch_url(edit: Edit) -> str:
    return reverse("admin:curation_edit_changelist", query={"batch": str(edit.batch)})


def _is_list(request: HttpRequest) -> bool:
    return bool(request.resolver_match and request.resolver_match.view_name.endswith("changelist"))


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

    def response_action(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        """An action whose form was left open asks again, and so overrules nobody unseen."""
        if changed := changed_since_asked(request, queryset):
            messages.warning(
                request,
                f"Nothing was done, as these were edited or added {SINCE}: {some_of(changed, 10)}. "
                "To include them, answer again.",
            )
            unanswered = request.POST.copy()
            unanswered.pop("asked", None)
            request.POST = unanswered  # type: ignore[assignment]
        return super().response_action(request, queryset)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The fields that are edited in the list, such as a pin's position, are recorded here."""
        in_list = _is_list(request)
        with recording(self.model, [obj.pk] if in_list else [], request.user, Reason.FORM):
            super().save_model(request, obj, form, change)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        note([obj], request.user, Reason.ADDITION)
        return super().log_addition(request, obj, message)

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.delete_queryset(request, self.model._default_manager.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> None:
        batch = uuid4()
        for ids in batches(list(queryset.values_list("pk", flat=True)), DELETED_AT_ONCE):
            with locked(CATALOGUE):
                items = self.model._default_manager.filter(pk__in=ids)
                lock_for_deletion(items)
                note(items, request.user, Reason.DELETION, batch)
                items.delete()

    def history_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        if (item := self.get_object(request, object_id)) is None:
            raise Http404
        return redirect(history_url(self.opts.model_name, item.pk))


class ItemFilter(admin.SimpleListFilter):
    """Shown only when an item's page has led here, as in ?item=place-7."""

    title = parameter_name = "item"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        value = self.value()
        return [(value, value.replace("-", " ").capitalize())] if value else []

    def queryset(self, request: HttpRequest, queryset: Any) -> QuerySet[Edit]:
        if not (match := re.fullmatch("([a-z]+)-([0-9]{1,18})", self.value() or "")):
            raise IncorrectLookupParameters
        return queryset.of_item(match[1], int(match[2]))


@admin.register(Edit)
class EditAdmin(ReadOnly, NarrowingAdmin):
    list_display = ["item", "what", "how", "author_name", "made_at", "undo"]
    list_display_links = None
    list_filter = [ItemFilter, "kind", "reason", "is_reverted"]
    list_per_page = 50
    search_fields = ["item_name", "author_name"]
    sortable_by = ()
    fields = ["item", "what", "how", "author_name", "made_at"]
    actions = ["revert_selected"]
    change_form_outer_after_template = "curation/import_undo.html"

    class Media:
        css = {"all": ["curation/review.css"]}

    def has_revert_permission(self, request: HttpRequest) -> bool:
        """For some edits, that is. Each is checked again as it is reverted."""
        changing = (f"{model._meta.app_label}.change_{kind}" for kind, model in MODELS.items())
        return any(map(request.user.has_perm, [*changing, "tagging.change_decision"]))

    def get_urls(self) -> list[URLPattern]:
        revert = self.admin_site.admin_view(require_POST(self.revert_view))
        undo = self.admin_site.admin_view(require_POST(self.undo_view))
        return [
            path("<int:edit_id>/revert/", revert, name="curation_edit_revert"),
            path("<int:edit_id>/undo/", undo, name="curation_edit_undo"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Edit]:
        """Until something is looked for, an import is one line, however much it changed."""
        edits = super().get_queryset(request)
        if _is_list(request) and request.GET.keys() <= {PAGE_VAR}:
            return edits.filter(Q(kind=IMPORT) | ~Q(reason__in=IMPORTED))
        return edits

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> HttpResponse:
        if (entry := kwargs["obj"]).is_import:
            context |= {"may_undo": may_undo(request.user, entry), "links": _links(entry)}
        return super().render_change_form(request, context, **kwargs)

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        may_delete = any(request.user.has_perm(f"catalog.delete_{k}") for k in ("place", "track"))
        for edit in changelist.result_list:
            edit.may_be_undone = may_delete and edit.is_import and not edit.is_reverted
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

    def undo_view(self, request: HttpRequest, edit_id: int) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not may_undo(request.user, get_object_or_404(Edit, pk=edit_id)):
            raise PermissionDenied
        job = undo_import.enqueue(edit_id=edit_id, author_id=request.user.pk)
        messages.success(request, "The import is being undone. It goes on if you leave this page.")
        if request.user.has_perm("jobs.view_job"):
            return redirect("admin:jobs_job_change", job.pk)
        return redirect("admin:curation_edit_changelist")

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
        if edit.kind == IMPORT:
            page = reverse("admin:curation_edit_change", args=[edit.pk])
        else:  # An approved list is on its place's page.
            opts = (Place if edit.kind == "listing" else edit.model)._meta
            page = reverse(f"admin:{opts.app_label}_{opts.model_name}_change", args=[edit.item_id])
        return format_html('<a class="pm-link" href="{}">{}</a>', page, edit.item_name)

    @admin.display(description="Changes")
    def what(self, edit: Edit) -> str:
        return render_to_string("curation/edit_lines.html", {"lines": edit.lines})

    @admin.display
    def how(self, edit: Edit) -> str:
        if edit.reason not in [Reason.BULK, Reason.APPROVAL, Reason.WITHDRAWAL, *IMPORTED]:
            return edit.get_reason_display()
        how = edit.get_reason_display()
        return format_html('<a class="pm-link" href="{}">{}</a>', batch_url(edit), how)

    @admin.display(description="")
    def undo(self, edit: Any) -> str:
        if edit.may_be_undone:
            page = reverse("admin:curation_edit_change", args=[edit.pk])
            return format_html('<a class="pm-button is-plain" href="{}">Undo…</a>', page)
        if not edit.is_offered:
            return ("Undone" if edit.is_import else "Reverted") if edit.is_reverted else ""
        # The list is itself a form, and so lends the button its CSRF token.
        return format_html(
            '<button class="pm-button is-plain" formaction="{}" formnovalidate>Revert</button>',
            reverse("admin:curation_edit_revert", args=[edit.pk]),
        )


def _links(entry: Edit) -> list[tuple[str, str]]:
    """Lead to the lists of what an import added, and to its updates."""
    runs = {addition.kind: addition for addition in entry.additions.all()}
    links = []
    for model in filter(admin.site.is_registered, ADDABLE):
        if run := runs.get(kind_of(model)):
            opts, query = model._meta, {"id__gte": run.first_id, "id__lte": run.last_id}
            url = reverse(f"admin:{opts.app_label}_{opts.model_name}_changelist", query=query)
            links.append((f"The {opts.verbose_name_plural} it added", url))
    if updates_of(entry).exists():
        links.append(("Its updates", batch_url(entry)))
    return links
