"""The bases of every admin that edits: safe from a page left open, and from a double click."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from django.contrib import messages
from django.contrib.admin.utils import unquote
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.text import capfirst
from unfold import admin
from unfold.forms import PaginationInlineFormSet

from apps.core import languages
from apps.core.forms import COLLISION, SINCE, ConcurrentEditMixin, RowForm, RowFormSet
from apps.core.lookups import Among, in_order
from apps.core.models import Submission
from apps.core.texts import TEXTS, english_name_of, key_of
from apps.core.transactions import CATALOGUE, lock_rows, locked

PAGE_KEY = "page_key"  # New for each page that is shown: see templates/admin/change_form.html.
NOT_SAVED = (
    f"Nothing was saved. Someone else changed what you changed, {SINCE}. "
    "Look at these before you save again: {}."
)


class ModelAdmin(admin.ModelAdmin):
    """Django reads, merges and saves in one transaction, which holds this lock and the row."""

    lock_name = CATALOGUE
    warn_unsaved_form = True

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, *args, **kwargs)
        return type(form.__name__, (ConcurrentEditMixin, form), {}) if obj else form

    def get_changelist_form(self, request: HttpRequest, **kwargs: Any) -> Any:
        return super().get_changelist_form(request, form=RowForm, **kwargs)

    def get_changelist_formset(self, request: HttpRequest, **kwargs: Any) -> Any:
        return super().get_changelist_formset(request, formset=RowFormSet, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if "_save" not in request.POST:
            return super().changelist_view(request, extra_context)
        with locked(self.lock_name):
            return super().changelist_view(request, extra_context)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if request.method != "POST":
            return super().changeform_view(request, object_id, *args, **kwargs)
        with locked(self.lock_name):
            if object_id and (item := self.get_object(request, unquote(object_id))):
                lock_rows(self.model._default_manager.filter(pk=item.pk))  # Jobs write to it too.
            earlier = Submission.objects.filter(digest=_digest(request)).first()
            if not (earlier and (saved := self.get_object(request, earlier.object_id))):
                return super().changeform_view(request, object_id, *args, **kwargs)
        messages.info(request, "This form was sent twice, and saved only the first time.")
        return (self.response_change if object_id else self.response_add)(request, saved)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with locked(self.lock_name) if request.method == "POST" else nullcontext():
            return super().delete_view(request, *args, **kwargs)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context[PAGE_KEY] = uuid.uuid4()
        if labels := _colliding_labels(context):  # On a long page, the fields are out of sight.
            messages.warning(request, NOT_SAVED.format(", ".join(labels)))
        return super().render_change_form(request, context, *args, **kwargs)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        _remember(request, obj)
        return super().log_addition(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        _remember(request, obj)
        return super().log_change(request, obj, message)


class InlineFormSet(RowFormSet, PaginationInlineFormSet):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Django hides the parent's field only after a row is made, when merging has bound it.
        self.form.base_fields.pop(self.fk.name, None)
        super().__init__(*args, **kwargs)


class TabularInline(admin.TabularInline):
    form = RowForm
    formset = InlineFormSet


def translation_fieldsets() -> list[Any]:
    """Return a tab for each language, for the admin of a `Translatable` model."""
    return [
        (english_name_of(code), {"classes": ["tab"], "fields": [key_of(t, code) for t in TEXTS]})
        for code in languages.known()
    ]


def found_by_search(
    request: HttpRequest, rows: QuerySet[Any], ids: Sequence[int]
) -> tuple[QuerySet[Any], bool]:
    """Answer `get_search_results`. A list keeps its columns' order; elsewhere the best is first."""
    is_list = request.resolver_match and request.resolver_match.view_name.endswith("changelist")
    return rows.filter(Among("pk", ids)) if is_list else in_order(rows, ids), False


def _colliding_labels(context: dict[str, Any]) -> list[str]:
    form = context["adminform"].form
    return [str(field.label) for field in form if form.has_error(field.name, COLLISION)] + [
        str(capfirst(inline.opts.verbose_name_plural))
        for inline in context["inline_admin_formsets"]
        if any(row.has_error(name, COLLISION) for row in inline.formset for name in row.errors)
    ]


def _remember(request: HttpRequest, saved: Model) -> None:
    if PAGE_KEY in request.POST:
        Submission.objects.filter(created_at__lt=timezone.now() - Submission.KEPT_FOR).delete()
        Submission.objects.update_or_create(
            digest=_digest(request), defaults={"object_id": saved.pk}
        )


def _digest(request: HttpRequest) -> str:
    """Going back to a page and sending other values is another submission."""
    values = [pair for pair in request.POST.lists() if not pair[0].startswith("_")]  # No buttons.
    files = [(name, [(f.name, f.size) for f in sent]) for name, sent in request.FILES.lists()]
    sent = ascii([request.user.pk, request.path, values, files])
    return hashlib.sha256(sent.encode()).hexdigest()
