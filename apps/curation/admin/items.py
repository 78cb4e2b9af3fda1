"""What the admins of places, tracks and musicians share."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.loader import render_to_string

from apps.catalog.models import Item, Place, Track
from apps.curation.admin.changelists import NarrowingAdmin
from apps.curation.admin.history import RecordedAdmin
from apps.curation.forms import TaggedForm
from apps.tagging.profiles import kind_of, load_profiles, profile_of


class ItemAdmin(RecordedAdmin, NarrowingAdmin):
    list_per_page = 50

    def edited_fields(self, form: Any, formsets: Any) -> list[str]:
        inlines = [formset.prefix for formset in formsets if formset.has_changed()]
        return [*form.changed_data, *inlines]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        item: Item = form.instance
        item.mark_edited(self.edited_fields(form, formsets))
        item.save(update_fields=["edited"])
        super().save_related(request, form, formsets, change)


class TaggedAdmin(ItemAdmin):
    form = TaggedForm

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fields = ["evidence"] if obj else []
        if obj is None or self.has_change_permission(request, obj):
            fields += ["tags", "confirm_tags", "verdicts"]
        return [("Tags", {"fields": fields}), *super().get_fieldsets(request, obj)]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        if items := list(changelist.result_list):
            profiles = load_profiles(kind_of(items[0]), [item.pk for item in items])
            for item in items:
                item.profile = profiles.of(item.pk)
        return changelist

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Judgements and rankings are part of their item, and need no permission of their own.
        listed, counts, needed, protected = super().get_deleted_objects(objs, request)
        return listed, counts, needed & {self.opts.verbose_name}, protected

    def edited_fields(self, form: Any, formsets: Any) -> list[str]:
        names = set(super().edited_fields(form, formsets)) - {"tags", "confirm_tags", "verdicts"}
        return [*names, "tags"] if form.wanted else [*names]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        form.save_tags()

    @admin.display(description="Tags")
    def tag_list(self, item: Any) -> str:
        return render_to_string("curation/chips.html", {"profile": item.profile})

    @admin.display(description="Now")
    def evidence(self, item: Place | Track) -> str:
        context = {"profile": profile_of(item), "with_basis": True}
        return render_to_string("curation/chips.html", context)
