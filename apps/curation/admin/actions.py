"""Actions that ask something before they act."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Max, Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from unfold import widgets

from apps.core.admin import ModelAdmin
from apps.core.exceptions import ExpectedError
from apps.curation.history.imports import added_since
from apps.curation.jobs.merges import is_quick, merge, merge_items
from apps.curation.models import Edit

ASKED_AT = "asked_at"  # The ids of the last edit and the last item, when a form was shown.
MOST_MERGED = 20


def answers(request: HttpRequest) -> Any:
    """Return the data for the action's form, which has none until it has been shown."""
    return request.POST if "asked" in request.POST else None


def ask(
    model_admin: ModelAdmin,
    request: HttpRequest,
    form: forms.Form,
    *,
    asks_again: bool = True,
    **texts: Any,
) -> HttpResponse:
    """Show a form that comes back to the same action, with the same selection.

    It asks again if any of that changes meanwhile, unless the action sees to this item by item.
    """
    selection = [
        (name, value)
        for name in ("action", "select_across", ACTION_CHECKBOX_NAME)
        for value in request.POST.getlist(name)
    ]
    if asks_again:
        selection.append((ASKED_AT, f"{_last_id(Edit)}-{_last_id(model_admin.model)}"))
    context = {
        **model_admin.admin_site.each_context(request),
        **texts,
        "opts": model_admin.opts,
        "form": form,
        "selection": selection,
    }
    return render(request, "curation/action.html", context)


def changed_since_asked(request: HttpRequest, listed: QuerySet[Any]) -> list[Any]:
    """Return the selected items that were edited or added after the action's form was shown."""
    asked_at = re.fullmatch("([0-9]{1,18})-([0-9]{1,18})", request.POST.get(ASKED_AT, ""))
    if not asked_at:
        return []
    last_edit_id, last_item_id = asked_at.groups()
    edits = Edit.objects.filter(pk__gt=last_edit_id, kind=listed.model._meta.model_name)
    is_new = added_since(listed.model, int(last_item_id), int(last_edit_id))
    changed = listed.filter(Q(pk__in=edits.values("item_id")) | is_new)
    if forms.BooleanField().to_python(request.POST.get("select_across")):
        return list(changed)
    return list(changed.filter(pk__in=request.POST.getlist(ACTION_CHECKBOX_NAME)))


def _last_id(model: type[Model]) -> int:
    return model._default_manager.aggregate(last=Max("pk", default=0))["last"]


class MergingAdmin(ModelAdmin):
    actions = ["merge_selected"]
    merge_help: str

    def disagreements(self, survivor: Any, others: Sequence[Any]) -> list[str]:
        """Say beforehand how the merge would settle them."""
        return []

    def merge_label(self, item: Any) -> str:
        return str(item)

    def has_merge_permission(self, request: HttpRequest) -> bool:
        app, model = self.opts.app_label, self.opts.model_name
        return request.user.has_perms([f"{app}.change_{model}", f"{app}.delete_{model}"])

    @admin.action(description="Merge into one", permissions=["merge"])
    def merge_selected(self, request: HttpRequest, queryset: QuerySet[Any]) -> HttpResponse | None:
        items = {str(item.pk): item for item in queryset[: MOST_MERGED + 1]}
        plural = self.opts.verbose_name_plural
        if not 2 <= len(items) <= MOST_MERGED:
            messages.warning(request, f"Select from 2 to {MOST_MERGED} {plural} to merge.")
            return None
        form = forms.Form(answers(request))
        form.fields["survivor"] = forms.ChoiceField(
            label="The one to keep",
            choices=[(key, self.merge_label(item)) for key, item in items.items()],
            widget=widgets.UnfoldAdminRadioSelectWidget,
        )
        try:
            if not form.is_valid():
                return self._ask_which_to_keep(request, form, list(items.values()))
            survivor = items.pop(form.cleaned_data["survivor"])
            if not is_quick(others := list(items.values())):
                return self._merge_later(request, survivor, others)
            settled = merge(survivor, others, request.user)
        except ExpectedError as error:
            messages.error(request, str(error))
            return None
        messages.success(request, f"They are now one {self.opts.verbose_name}: “{survivor}”.")
        for line in settled:
            messages.warning(request, line)
        return None

    def _merge_later(
        self, request: HttpRequest, survivor: Any, others: list[Any]
    ) -> HttpResponse | None:
        job = merge_items.enqueue(
            kind=self.opts.model_name,
            survivor_id=survivor.pk,
            other_ids=[other.pk for other in others],
            author_id=request.user.pk,
        )
        messages.success(request, "The merge has started. It goes on if you leave this page.")
        may_watch = request.user.has_perm("jobs.view_job")
        return redirect("admin:jobs_job_change", job.pk) if may_watch else None

    def _ask_which_to_keep(
        self, request: HttpRequest, form: forms.Form, items: list[Any]
    ) -> HttpResponse:
        outcomes = {
            item: self.disagreements(item, [other for other in items if other is not item])
            for item in items
        }
        remarks = {
            line
            if all(line in lines for lines in outcomes.values())
            else f"If you keep “{item}” (id {item.pk}): {line}": None
            for item in items
            for line in outcomes[item]
        }
        texts: dict[str, Any] = {
            "title": f"Merge {self.opts.verbose_name_plural}",
            "help": f"{self.merge_help} A merge cannot be reverted.",
        }
        return ask(self, request, form, **texts, remarks=list(remarks), button="Merge")
