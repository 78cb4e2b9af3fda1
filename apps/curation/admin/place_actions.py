"""The actions for all the places that a filter shows."""

from collections import Counter
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from django import forms
from django.contrib import admin, messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html
from unfold import widgets

from apps.catalog.models import PlaceQuerySet
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.admin import ModelAdmin
from apps.core.forms import switch
from apps.curation.admin.actions import answers, ask
from apps.curation.admin.listings import MAY_APPROVE
from apps.curation.jobs import place_edits
from apps.guides.models import Stop
from apps.jobs.kinds import JobKind
from apps.jobs.progress import Progress
from apps.tagging.models import Tag

MOST_PLACES = 150_000  # The page carries their ids, and has to fit in a request.
EDITED_AT_ONCE, APPROVED_AT_ONCE = 1000, 200
UNDECIDED = {"sensitivity": "As suggested", "music_policy": "As its sensitivity asks"}
KEPT = "A later import keeps what you set, and History can take it back."

Counted = dict[str, Any]


class BulkForm(forms.Form):
    """Carries what its page counted, so that sending it acts on those places and no others."""

    job: JobKind = place_edits.edit_places
    at_once = EDITED_AT_ONCE
    help = KEPT
    counted: Counted

    def __init__(self, data: Any, places: PlaceQuerySet) -> None:
        super().__init__(data)
        if data is None:
            # The history is read first, so that no decision falls between the two.
            self.counted = {"since_id": place_edits.last_edit_id(), "batch": uuid4().hex}
            self.counted |= self.count(places.order_by("pk"))
            self.token = signing.dumps(self.counted, salt=type(self).__name__, compress=True)
        else:
            self.token = data.get("counted", "")
            self.counted = signing.loads(self.token, salt=type(self).__name__)
        self.fields["counted"] = forms.CharField(initial=self.token, widget=forms.HiddenInput)

    def count(self, places: PlaceQuerySet) -> Counted:
        return {"place_ids": list(places.values_list("pk", flat=True))}

    @property
    def size(self) -> int:
        return len(self.counted["place_ids"])

    def arguments(self) -> dict[str, Any]:
        return dict(self.counted)

    def notes(self) -> list[str]:
        return []

    def left(self) -> Counter[str]:
        """Count, by cause, the places that the page itself said would be left."""
        return Counter()


class PublishForm(BulkForm):
    help = f"Visitors and apps will see them. {KEPT}"

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"values": {"is_published": True}}


class UnpublishForm(BulkForm):
    help = f"They become drafts, which are seen only in the admin. {KEPT}"

    def count(self, places: PlaceQuerySet) -> Counted:
        stops = Stop.objects.public().filter(walk__is_published=True, place__in=places.values("pk"))
        names = stops.order_by("walk__name").values_list("walk__name", flat=True).distinct()
        return super().count(places) | {"walks": list(names)}

    def notes(self) -> list[str]:
        walks = ", ".join(f"“{name}”" for name in self.counted["walks"])
        losses = [f"These walks will lose stops, and need new signs: {walks}."] if walks else []
        return [*losses, "Any printed sign of theirs will lead nowhere."]

    def arguments(self) -> dict[str, Any]:
        arguments = super().arguments()
        del arguments["walks"]
        return arguments | {"values": {"is_published": False}}


def _tags(label: str) -> "forms.ModelMultipleChoiceField[Tag]":
    widget = forms.CheckboxSelectMultiple({"class": "pm-choices"})
    tags = Tag.objects.active()
    return forms.ModelMultipleChoiceField(tags, label=label, required=False, widget=widget)


class TagForm(BulkForm):
    job = place_edits.tag_places
    help = f"Their other tags stay as they are. {KEPT}"
    add, remove = _tags("Add"), _tags("Remove")

    def clean(self) -> None:
        added, removed = (set(self.cleaned_data.get(name, ())) for name in ("add", "remove"))
        for tag in added & removed:
            self.add_error(None, f"Add “{tag}” or remove it, not both.")
        if not (added or removed or self.errors):
            self.add_error(None, "Choose a tag to add or remove.")

    def arguments(self) -> dict[str, Any]:
        added, removed = ([tag.pk for tag in self.cleaned_data[n]] for n in ("add", "remove"))
        return super().arguments() | {"added_ids": added, "removed_ids": removed}


class CareForm(BulkForm):
    """Sets a field that may protect a place. Loosening that takes a yes to how many it concerns."""

    name: str
    choices: list[Any]

    def __init__(self, data: Any, places: PlaceQuerySet) -> None:
        super().__init__(data, places)
        self.fields[self.name] = forms.ChoiceField(
            choices=[*self.choices, ("default", UNDECIDED[self.name])],
            widget=widgets.UnfoldAdminRadioSelectWidget,
        )
        if count := len(self.counted["loosened_ids"]):
            self.fields["loosen"] = switch(
                f"Also loosen the protection of {_places(count)}",
                "Music that nobody has heard may then play there. "
                "Left off, they change only if that protects them as well or better.",
            )

    def count(self, places: PlaceQuerySet) -> Counted:
        remembering = set(places.with_sensitivity(Sensitivity.REMEMBRANCE).values_list("pk"))
        silent = set(places.with_policy(MusicPolicy.SILENCE).values_list("pk"))
        return super().count(places) | {
            "loosened_ids": sorted(pk for (pk,) in remembering | silent),
            "remembering": len(remembering),
        }

    def notes(self) -> list[str]:
        remembering = self.counted["remembering"]
        counts = {
            "Places of remembrance among them": remembering,
            "Others that are kept in silence": len(self.counted["loosened_ids"]) - remembering,
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]

    def arguments(self) -> dict[str, Any]:
        arguments, value = super().arguments(), self.cleaned_data[self.name]
        del arguments["remembering"]
        if not self.cleaned_data.get("loosen"):
            del arguments["loosened_ids"]
        return arguments | {"values": {self.name: "" if value == "default" else value}}


class SensitivityForm(CareForm):
    name, choices = "sensitivity", Sensitivity.choices


class PolicyForm(CareForm):
    name, choices = "music_policy", MusicPolicy.choices


class ApprovalForm(BulkForm):
    job, at_once = place_edits.approve_lists, APPROVED_AT_ONCE
    help = "Each keeps the list that it has now, and later changes wait for you."

    def __init__(self, data: Any, places: PlaceQuerySet) -> None:
        super().__init__(data, places)
        if count := self.counted["held"]:
            self.fields["release"] = switch(
                f"Also release {_places(count)} whose policy is “Approved only”",
                "None is a place of remembrance. Left off, they wait for you to listen.",
            )

    def count(self, places: PlaceQuerySet) -> Counted:
        digests, held = {}, 0
        left: Counter[str] = Counter()
        listed = [f"listing__{name}" for name in ("latest_ids", "approved_at", "needs_review")]
        rows = places.select_related("listing")
        for place in rows.only("suggested_sensitivity", *place_edits.CARE, *listed).iterator():
            listing = getattr(place, "listing", None)
            if cause := place_edits.why_not_approve(place, listing, release=True):
                left[cause] += 1
            else:
                digests[place.pk] = place_edits.digest_of(place.listing.latest_ids)
                held += place.music_policy == MusicPolicy.APPROVED_ONLY
        return {"digests": digests, "left": left, "held": held}

    @property
    def size(self) -> int:
        return len(self.counted["digests"])

    def left(self) -> Counter[str]:
        return Counter(self.counted["left"])

    def notes(self) -> list[str]:
        return [f"{count:,} more: {cause}." for cause, count in self.left().items()]

    def arguments(self) -> dict[str, Any]:
        arguments = {name: self.counted[name] for name in ("digests", "since_id", "batch")}
        return arguments | {"release": self.cleaned_data.get("release", False)}


def _action(
    form_class: type[BulkForm], description: str, title: str, permission: str = "change"
) -> Callable[..., HttpResponse | None]:
    @admin.action(description=description, permissions=[permission])
    def act(model_admin: Any, request: HttpRequest, places: Any) -> HttpResponse | None:
        if answers(request) is None and places.count() > MOST_PLACES:
            messages.error(request, f"Narrow the list to {MOST_PLACES:,} places or fewer.")
            return None
        try:
            form = form_class(answers(request), places)
        except signing.BadSignature:
            messages.error(request, "That page is no longer valid. Choose the action again.")
            return None
        if not form.size:
            _report(request, form.left())
        elif form.is_valid():
            _run(request, form)
        else:
            heading = title.format(_places(form.size))
            texts = {"title": heading, "button": heading, "help": form.help, "notes": form.notes()}
            return ask(model_admin, request, form, asks_again=False, **texts)
        return None

    return act


def _run(request: HttpRequest, form: BulkForm) -> None:
    arguments: dict[str, Any] = form.arguments() | {"author_id": request.user.pk}
    progress = Progress()
    if form.size <= form.at_once:
        form.job.function(progress, **arguments)
    else:
        url = reverse("admin:jobs_job_change", args=[form.job.enqueue(**arguments).pk])
        text = '<a class="underline" href="{}">A job</a> is working through {}.'
        messages.success(request, format_html(text, url, _places(form.size)))
    _report(request, progress.counts + form.left())


def _report(request: HttpRequest, counts: Counter[str]) -> None:
    for outcome, count in counts.items():
        text: str = f"{_places(count)}: {outcome}."
        if outcome in (place_edits.UNHEARD, place_edits.WAITING):
            link = '{} <a class="underline" href="{}">Listen now</a>'
            text = format_html(link, text, reverse("review-lists"))
        is_done = outcome in (place_edits.CHANGED, place_edits.APPROVED, place_edits.ALREADY)
        (messages.success if is_done else messages.warning)(request, text)


def _places(count: int) -> str:
    return f"{count:,} place{pluralize(count)}"


class PlaceActionsAdmin(ModelAdmin):
    actions = ["publish", "unpublish", "tag", "set_sensitivity", "set_policy", "approve"]

    publish = _action(PublishForm, "Publish", "Publish {}")
    unpublish = _action(UnpublishForm, "Unpublish", "Unpublish {}")
    tag = _action(TagForm, "Add or remove tags", "Tag {}")
    set_sensitivity = _action(SensitivityForm, "Set the sensitivity", "Set the sensitivity of {}")
    set_policy = _action(PolicyForm, "Set the music policy", "Set the music policy of {}")
    approve = _action(ApprovalForm, "Approve their lists", "Approve the lists of {}", "approve")

    def has_approve_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(MAY_APPROVE)
