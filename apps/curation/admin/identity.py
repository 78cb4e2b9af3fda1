"""The site's own name, look and offer."""

import re
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.text import capfirst
from unfold import widgets

from apps.catalog.pictures import PictureError, small_png
from apps.core import languages
from apps.core.admin import ModelAdmin
from apps.core.forms import switch
from apps.core.identity import current_identity
from apps.core.models import SiteIdentity
from apps.curation.admin.places import PictureInput

LOGO_SIDE_PX = 800  # Sharp on a printed sign.
MAX_DRAWING_BYTES = 1_000_000
MAX_ORIGINS = 20  # They are all named in a header, which proxies keep short.
USUAL_PORTS = {"http": 80, "https": 443}

_HOST = re.compile(r"(\*\.(?=.+\.))?[a-z0-9-]+(\.[a-z0-9-]+)*")


def origin_of(address: str) -> str:
    """Return a website's origin as a content policy spells it, from any address on it."""
    is_bare = "://" not in address and "." in address
    try:
        parts = urlsplit(f"https://{address}" if is_bare else address)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not (_HOST.fullmatch(host) and parts.scheme in USUAL_PORTS):
        raise forms.ValidationError(
            f"“{address[:100]}” is not a website’s address, such as https://www.example.org."
        )
    return f"{parts.scheme}://{host}" + f":{port}" * (port not in {None, USUAL_PORTS[parts.scheme]})


def logo_of(upload: UploadedFile) -> "ContentFile[bytes]":
    """Return a drawing as it is, and any other picture small and without its metadata."""
    content = upload.read(MAX_DRAWING_BYTES + 1)
    if _is_drawing(content):
        return ContentFile(content, "logo.svg")
    if str(upload.name).lower().endswith(".svg"):
        raise forms.ValidationError("That SVG is damaged, or larger than 1 MB.")
    try:
        return ContentFile(small_png(upload, LOGO_SIDE_PX), "logo.png")
    except PictureError as error:
        raise forms.ValidationError(capfirst(str(error))) from error


def _is_drawing(content: bytes) -> bool:
    try:
        return ElementTree.fromstring(content).tag == "{http://www.w3.org/2000/svg}svg"
    except (ElementTree.ParseError, LookupError, ValueError):
        return False


class SiteIdentityForm(forms.ModelForm):
    logo = forms.FileField(
        required=False,
        widget=PictureInput,
        help_text="SVG, PNG, JPEG or WebP. It is shown on white, in dark mode too.",
    )
    remove_logo = switch("Remove the logo")
    languages = forms.MultipleChoiceField(
        label="Other languages",
        choices=languages.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple(attrs={"class": "pm-choices"}),
        help_text="With none ticked, all are offered. To offer only the main one, tick just that.",
    )

    class Meta:
        widgets = {"embed_origins": widgets.UnfoldAdminTextareaWidget(attrs={"rows": 3})}

    def clean_logo(self) -> Any:
        logo = self.cleaned_data["logo"]
        return logo_of(logo) if isinstance(logo, UploadedFile) else logo

    def clean_colour(self) -> str:
        digits = self.cleaned_data["colour"].lower().removeprefix("#")
        return digits and "#" + "".join(digit * (2 if len(digits) == 3 else 1) for digit in digits)

    def clean_embed_origins(self) -> str:
        addresses = re.findall(r"[^\s,;]+", self.cleaned_data["embed_origins"])
        if len(addresses) > MAX_ORIGINS:
            raise forms.ValidationError(f"Name at most {MAX_ORIGINS} websites.")
        return "\n".join(dict.fromkeys(map(origin_of, addresses)))

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("remove_logo") and "logo" not in self.files:
            self.cleaned_data["logo"] = False  # As Django's own checkbox says it.
        return self.cleaned_data


@admin.register(SiteIdentity)
class SiteIdentityAdmin(ModelAdmin):
    """There is one identity, so its form stands where the list would. Saving makes its row."""

    form = SiteIdentityForm
    readonly_fields = ["present_logo"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        logo = ["present_logo"] if obj and obj.logo else []
        if self.has_change_permission(request):
            logo += ["logo", "remove_logo"] if logo else ["logo"]
        return [
            ("Name and look", {"fields": ["name", "colour", *logo]}),
            ("Languages", {"fields": ["main_language", "languages"]}),
            ("Legal pages", {"fields": ["imprint_url", "privacy_url", "accessibility_url"]}),
            (
                "What visitors are offered",
                {"fields": ["has_game", "has_survey", "has_song_search"]},
            ),
            ("Embedding", {"fields": ["embed_origins"]}),
        ]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name.endswith("_url"):
            kwargs["assume_scheme"] = "https"
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        return SiteIdentity.objects.first() or SiteIdentity(pk=1)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return redirect("admin:core_siteidentity_change", 1)

    @admin.display(description="Present logo")
    def present_logo(self, identity: SiteIdentity) -> str:
        stored = current_identity()  # Without the upload of a form that was refused.
        return format_html('<img class="pm-thumbnail" src="{}" alt="">', stored.logo_url)
