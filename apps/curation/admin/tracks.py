from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, TextField
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from unfold.widgets import UnfoldAdminTextareaWidget

from apps.catalog.models import Alias, Credit, Musician, OtherGenre, Track
from apps.catalog.templatetags.tracks import clock
from apps.core.admin import TabularInline
from apps.core.lookups import Among
from apps.curation.admin.actions import answers, ask
from apps.curation.admin.changelists import ids_if_few
from apps.curation.admin.items import TaggedAdmin
from apps.curation.admin.sound import SoundMixin
from apps.curation.admin.track_filters import (
    ClaimFilter,
    ClearedFilter,
    DuplicateFilter,
    GenreFilter,
    VoiceFilter,
)
from apps.curation.attention import AttentionFilter
from apps.curation.forms import ClaimsForm, RightsForm, VoiceForm
from apps.curation.jobs.review import dismiss
from apps.curation.jobs.track_edits import confirm_licences, set_rights, set_voice
from apps.jobs.kinds import JobKind
from apps.jobs.progress import Progress
from apps.search.results import search_beside_names

EDITED_AT_ONCE = 2000
QUALITIES = "placemusic.qualities"  # What a request's search was taken to describe.


class CreditInline(TabularInline):
    model = Credit
    extra = 0
    autocomplete_fields = ["musician"]


class OtherGenreInline(TabularInline):
    model = OtherGenre
    extra = 0

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # It is shown only on its track's page.

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("catalog.change_track")

    has_add_permission = has_delete_permission = has_change_permission


@admin.register(Track)
class TrackAdmin(SoundMixin, TaggedAdmin):
    list_display = ["title", "by", "genre_list", "tag_list", "cleared", "flag", "player"]
    list_filter = [
        *(AttentionFilter, ClearedFilter, ClaimFilter, DuplicateFilter, ("genre", GenreFilter)),
        *(VoiceFilter, "sound", "is_demo"),
    ]
    list_select_related = ()
    search_help_text = "A name, or a sound: calm piano"
    search_fields = ["title", "musicians__name", "file_name", "album", "isrc"]
    actions = ["set_rights", "confirm_licences", "remove_covers", "set_voice", "dismiss_duplicates"]
    inlines = [CreditInline, OtherGenreInline]
    readonly_fields = [
        *("evidence", "cleared", "file_name", "length", "loudness", "suggested_genre"),
        *("found_voice", "claimed_licence"),
    ]
    fieldsets = [
        (
            "Track",
            {
                "fields": [
                    *("title", ("genre", "suggested_genre"), ("album", "year")),
                    *(("isrc", "musicbrainz_id"), "is_synthesised"),
                ]
            },
        ),
        (
            "Rights",
            {
                "fields": [
                    "cleared",
                    "rights",
                    ("licence", "claimed_licence"),
                    "rights_until",
                    "attribution",
                ]
            },
        ),
        (
            "Audio",
            {"fields": [("file_name", "length"), ("sound", "loudness"), ("voice", "found_voice")]},
        ),
    ]
    change_form_outer_before_template = "curation/track_player.html"
    change_form_outer_after_template = "curation/sound/analysis.html"
    formfield_overrides = {TextField: {"widget": UnfoldAdminTextareaWidget({"rows": 2})}}

    class Media:
        css = {"all": ["curation/review.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Track]:
        # Joins would be made for every row that a search or a sort passes over.
        tracks = Track.objects.with_credits().select_related(None)
        return tracks.prefetch_related("genre", "fingerprint")

    def get_ordering(self, request: HttpRequest) -> list[str]:
        return ["fingerprint__group", "pk"] if request.GET.get("duplicates") else []

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Track], search_term: str
    ) -> tuple[QuerySet[Track], bool]:
        """Search `search_fields` without joining every track to its musicians, or else by sound.

        Never both: an action on all that a name finds must not reach tracks that only sound so.
        """
        named = Q()
        for word in search_term.replace('"', " ").split():
            named &= (
                Q(title__icontains=word)
                | Q(file_name__icontains=word)
                | Q(album__icontains=word)
                | Q(isrc=word.replace("-", "").upper() or word)
                | _credited_to(word)
            )
        if not named or Track.objects.filter(named).exists():
            return queryset.filter(named), False
        track_ids, qualities = search_beside_names(search_term, names_fit=False)
        request.META[QUALITIES] = ", ".join(qualities)
        return queryset.filter(Among("pk", track_ids)), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if request.method == "GET" and (qualities := request.META.get(QUALITIES)):
            messages.info(request, f"No name fits, so we went by the sound: {qualities}.")
        return response

    @admin.action(description="Set rights, licence or expiry", permissions=["change"])
    def set_rights(self, request: HttpRequest, tracks: QuerySet[Track]) -> HttpResponse | None:
        form = RightsForm(answers(request))
        if not form.is_valid():
            count = tracks.count()
            title = f"Set the rights of {count:,} track{pluralize(count)}"
            help_text = "What you leave empty stays as it is. A later import keeps what you set."
            return ask(self, request, form, title=title, help=help_text, button="Set rights")
        count, is_done = _edit(request, tracks, set_rights, values=form.values())
        if is_done:
            messages.success(request, f"The rights of {count:,} track{pluralize(count)} are set.")
        else:
            messages.success(request, f"A job is setting the rights of these {count:,} tracks.")
        return None

    @admin.action(description="Confirm the licences that their files claim", permissions=["change"])
    def confirm_licences(self, request: HttpRequest, tracks: Any) -> HttpResponse | None:
        waiting = tracks.with_unconfirmed_licence().order_by("claimed_licence")
        claims = dict(waiting.values_list("claimed_licence").annotate(Count("pk", distinct=True)))
        if not claims:
            messages.warning(request, "None of these has a claimed licence that waits for you.")
            return None
        form = ClaimsForm(claims, answers(request))
        if not form.is_valid():
            help_text = (
                "Anyone can write a licence into a file, so confirm those that you have reason to "
                "trust. A withheld track stays withheld, and a licence that is there already stays."
            )
            return ask(
                self, request, form, title="Confirm licences", help=help_text, button="Confirm"
            )
        count, is_done = _edit(
            request,
            waiting.filter(claimed_licence__in=form.cleaned_data["claims"]),
            confirm_licences,
        )
        if is_done:
            messages.success(
                request, f"{count:,} licence{pluralize(count, ' is,s are')} confirmed."
            )
        else:
            messages.success(request, f"A job is confirming these {count:,} licences.")
        return None

    @admin.action(description="Remove their covers", permissions=["change"])
    def remove_covers(self, request: HttpRequest, tracks: QuerySet[Track]) -> HttpResponse | None:
        from apps.catalog.audio import files  # It loads FFmpeg, which other pages do without.

        if not (form := forms.Form(answers(request))).is_valid():
            help_text = (
                "A recording’s licence may not extend to its cover. This cannot be undone, and the "
                "audio file keeps its own copy."
            )
            return ask(self, request, form, title="Remove covers", help=help_text, button="Remove")
        count = files.remove_covers(tracks)
        messages.success(request, f"{count:,} cover{pluralize(count, ' is,s are')} removed.")
        return None

    @admin.action(description="Mark as voice or instrumental", permissions=["change"])
    def set_voice(self, request: HttpRequest, tracks: QuerySet[Track]) -> HttpResponse | None:
        form = VoiceForm(answers(request))
        if not form.is_valid():
            count = tracks.count()
            title = f"Mark {count:,} track{pluralize(count)} as voice or instrumental"
            help_text = "Your choice outranks the analysis. A later import keeps it."
            return ask(self, request, form, title=title, help=help_text, button="Mark")
        count, is_done = _edit(request, tracks, set_voice, values=form.cleaned_data)
        if is_done:
            messages.success(request, f"{count:,} track{pluralize(count, ' is,s are')} marked.")
        else:
            messages.success(request, f"A job is marking these {count:,} tracks.")
        return None

    @admin.action(description="These are not duplicates", permissions=["change"])
    def dismiss_duplicates(self, request: HttpRequest, tracks: QuerySet[Track]) -> None:
        messages.success(request, f"{dismiss(tracks):,} tracks are no longer flagged.")

    @admin.display(description="")
    def flag(self, track: Track) -> str:
        fingerprint = getattr(track, "fingerprint", None)
        if fingerprint is None or fingerprint.group is None:
            return ""
        return format_html(
            '<a class="pm-chip pm-link" href="{}" title="{}">Duplicate?</a>',
            reverse("admin:catalog_track_changelist", query={"duplicates": fingerprint.group}),
            fingerprint.get_likeness_display(),
        )

    @admin.display(description="Musicians")
    def by(self, track: Track) -> str:
        return ", ".join(track.musician_names)

    @admin.display(description="Genre", ordering="genre")
    def genre_list(self, track: Track) -> str:
        return ", ".join(track.genre_names) or "-"

    @admin.display(boolean=True)
    def cleared(self, track: Track) -> bool:
        return track.is_cleared

    @admin.display
    def player(self, track: Track) -> str:
        return render_to_string("curation/player.html", {"track": track})

    @admin.display(description="Suggested voice")
    def found_voice(self, track: Track) -> str:
        return track.get_suggested_voice_display() or "Unknown"

    @admin.display
    def length(self, track: Track) -> str:
        return clock(track.duration_s)

    @admin.display
    def loudness(self, track: Track) -> str:
        return "-" if track.loudness_lufs is None else f"{track.loudness_lufs:.1f} LUFS"


def _edit(
    request: HttpRequest, tracks: QuerySet[Track], job: JobKind, **edit: Any
) -> tuple[int, bool]:
    """Edit a few tracks now, and many by the job. Return their number, and whether it is done."""
    ids = list(tracks.values_list("pk", flat=True))
    edit |= {"track_ids": ids, "author_id": request.user.pk, "batch": uuid4().hex}
    if are_few := len(ids) <= EDITED_AT_ONCE:
        job.function(Progress(), **edit)
    else:
        job.enqueue(**edit)
    return len(ids), are_few


def _credited_to(word: str) -> Q:
    """Start from the musicians if few have this word in their name, and else from each track."""
    merged = Alias.objects.filter(name__icontains=word).values("musician")
    named = Musician.objects.filter(Q(name__icontains=word) | Q(pk__in=merged))
    if (ids := ids_if_few(named)) is not None:
        return Q(pk__in=Credit.objects.filter(musician__in=ids).values("track"))
    credits = Credit.objects.filter(track=OuterRef("pk"))
    return Q(Exists(credits.filter(Q(musician__name__icontains=word) | Q(musician__in=merged))))
