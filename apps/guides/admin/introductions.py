"""Spoken introductions, as rows on the page of their place or their walk."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.files.base import ContentFile
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from unfold import widgets
from unfold.admin import StackedInline

from apps.catalog.audio.decoder import UnreadableAudioError
from apps.catalog.audio.encoder import MAX_SPEECH_S, Speech, encode_speech
from apps.catalog.models import Place
from apps.core.admin import InlineFormSet, ModelAdmin
from apps.core.forms import RowForm
from apps.core.texts import english_name_of
from apps.guides.models import Introduction

PREFIX = "introductions"


class IntroducedAdmin(ModelAdmin):
    """The admin of a model that has an `IntroductionInline`."""

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Encoding takes seconds, so it is done before other editors are locked out."""
        if request.user.has_perm("guides.add_introduction"):
            for name in filter(lambda name: name.startswith(PREFIX), request.FILES):
                _encoded(request.FILES[name])
        return super().changeform_view(request, *args, **kwargs)

    def get_inline_instances(self, request: HttpRequest, obj: Any = None) -> Any:
        """A page that was opened without these rows says nothing about them."""
        has_rows = request.method != "POST" or f"{PREFIX}-TOTAL_FORMS" in request.POST
        inlines = super().get_inline_instances(request, obj)
        return [inline for inline in inlines if has_rows or inline.model is not Introduction]


def _encoded(upload: Any) -> Speech | UnreadableAudioError:
    if not hasattr(upload, "encoded"):
        try:
            upload.encoded = encode_speech(upload)
        except UnreadableAudioError as error:
            upload.encoded = error
    return upload.encoded


class RecordingField(forms.FileField):
    def to_python(self, data: Any) -> Any:
        if (upload := super().to_python(data)) is None:
            return None
        if isinstance(speech := _encoded(upload), UnreadableAudioError):
            raise forms.ValidationError(f"“{upload.name}” cannot be used: {speech}.")
        return speech


class RecordingInput(widgets.UnfoldAdminFileFieldWidget):
    def is_initial(self, value: Any) -> bool:
        return False  # A stored file has no address of its own to link to.


class IntroductionForm(RowForm):
    recording = RecordingField(
        widget=RecordingInput({"accept": "audio/*"}),
        help_text=f"An audio file of up to {MAX_SPEECH_S // 60} minutes. It replaces the last.",
    )

    instance: Introduction

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "recording":
            return str(self.instance.audio)
        return super().get_initial_for_field(field, field_name)

    def save(self, commit: bool = True) -> Any:
        if isinstance(speech := self.cleaned_data["recording"], Speech):
            self.instance.audio = ContentFile(speech.mp3, name="speech.mp3")
            self.instance.duration_s = speech.duration_s
        return super().save(commit)


class IntroductionFormSet(InlineFormSet):
    def validate_unique(self) -> None:
        """Django checks no constraint that has a condition, or a field that is not shown."""
        kept = [form for form in self.forms if form not in self.deleted_forms]
        rows = [form.instance for form in kept if form.instance.pk or form.has_changed()]
        shown = [form.instance.pk for form in self.initial_forms]
        rows += self.get_queryset().exclude(pk__in=shown)  # Someone else added them meanwhile.
        stored = {row.pk: (row.place_id, row.language) for row in self.get_queryset().all()}
        seen = set()
        for row in rows:
            key = row.place_id, row.language
            # Rows are saved one by one, so none can take over what a later one gives up.
            is_held = row.pk and any(pk > row.pk and held == key for pk, held in stored.items())
            if row.language and (key in seen or is_held):
                raise forms.ValidationError(
                    f"There is already an introduction in {english_name_of(row.language)} for "
                    "this place. Change that one, or delete it first."
                )
            seen.add(key)


class IntroductionInline(StackedInline):
    """A place's own introductions. A table would leave their texts no room."""

    model = Introduction
    form = IntroductionForm
    formset = IntroductionFormSet
    fields = ["language", "recording", "player", "text"]
    readonly_fields = ["player"]
    extra = 0

    def get_queryset(self, request: HttpRequest) -> Any:
        is_own = self.parent_model is Place
        return super().get_queryset(request).filter(walk__isnull=is_own).select_related("place")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        may_edit = self.has_change_permission(request, obj)
        return [name for name in self.fields if may_edit or name != "recording"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "text":
            kwargs["widget"] = widgets.UnfoldAdminTextareaWidget({"rows": 5})
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(description="Listen")
    def player(self, introduction: Introduction) -> str:
        if not introduction.pk:
            return ""
        return format_html(
            '<audio controls preload="none" src="{}" aria-label="{}"></audio>',
            introduction.audio_path,
            introduction,
        )


class StopIntroductionInline(IntroductionInline):
    """Those for a walk's stops. On that walk, each is heard in place of its place's own."""

    fields = ["place", *IntroductionInline.fields]
    verbose_name_plural = "spoken introductions for this walk’s stops"

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)
        if field := formset.form.base_fields.get("place"):
            # One whose stop was removed stays, unheard, until the stop is back or it is deleted.
            stops, introduced = obj.stops.values("place"), obj.introductions.values("place")
            field.queryset = Place.objects.filter(Q(pk__in=stops) | Q(pk__in=introduced))
            field.label, field.widget = "Stop", widgets.UnfoldAdminSelectWidget()
            field.widget.choices = field.choices
        return formset
