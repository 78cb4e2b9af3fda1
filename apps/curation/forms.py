"""The form of a place or a track with its tags, and those that edit many tracks at once."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.template.defaultfilters import pluralize
from unfold import widgets

from apps.catalog import licences
from apps.catalog.models import Rights
from apps.catalog.playback import Voice
from apps.core.collisions import compare
from apps.core.forms import COLLISION, SINCE, switch
from apps.tagging.decisions import decide, in_words, verdicts_on
from apps.tagging.models import Tag
from apps.tagging.profiles import profile_of


class TaggedForm(forms.ModelForm):
    """Ticking a tag is the curator's yes, and unticking one their no. The rest stay as they are."""

    tags = forms.ModelMultipleChoiceField(
        Tag.objects.active(),
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "pm-choices"}),
        help_text="What you tick or untick outranks taggers and predictions.",
    )
    confirm_tags = switch(
        "These are all of its tags", "Say yes to every ticked tag, and no to all the others."
    )
    # What curators had decided when the page was opened, as "3 -7" for yes to 3 and no to 7.
    verdicts = forms.CharField(required=False, widget=forms.HiddenInput)

    wanted: dict[int, bool]  # The curator's yes or no for each tag, once the form is clean.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.stored = verdicts_on(self.instance) if self.instance.pk else {}
        if self.instance.pk:
            self.initial["tags"] = [entry.tag.pk for entry in profile_of(self.instance)]
            self.initial["verdicts"] = " ".join(
                str(pk if verdict else -pk) for pk, verdict in sorted(self.stored.items())
            )
        # Read before the merge: a prediction that came meanwhile is not this curator's word.
        self.as_sent: Any = self.data

    def clean(self) -> None:
        super().clean()
        vocabulary = list(Tag.objects.active().values_list("pk", flat=True))
        ticked, shown = map(self.as_sent.getlist, ["tags", self["tags"].html_initial_name])
        self.wanted = {
            pk: str(pk) in ticked
            for pk in vocabulary
            if self.cleaned_data["confirm_tags"] or (str(pk) in ticked) != (str(pk) in shown)
        }
        marks = self.as_sent.get("verdicts", self.initial.get("verdicts", "")).split()
        seen = {pk: str(pk) in marks for pk in vocabulary if {str(pk), str(-pk)} & {*marks}}
        if colliding := compare(seen=seen, wanted=self.wanted, stored=self.stored).colliding:
            theirs = in_words({pk: self.stored.get(pk) for pk in colliding})
            message = f"Someone else decided otherwise {SINCE}: {theirs}. Check, and save again."
            self.add_error("tags", forms.ValidationError(message, COLLISION))

    def save_tags(self) -> None:
        if self.wanted:
            accepted = {pk for pk, verdict in self.wanted.items() if verdict}
            decide(self.instance, accepted, self.wanted.keys() - accepted)


class RightsForm(forms.Form):
    rights = forms.ChoiceField(
        choices=[("", "Leave as they are"), *Rights.choices],
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
    )
    licence = forms.CharField(
        required=False,
        max_length=300,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Public domain, CC0, CC BY and CC BY-SA are open.",
    )
    rights_until = forms.DateField(
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget({"type": "date"}),
        help_text="The last day on which they may be played.",
    )
    never_expires = switch("No last day", "Remove the last day from those that have one.")

    def clean(self) -> None:
        if self.cleaned_data["never_expires"] and self.cleaned_data.get("rights_until"):
            self.add_error("rights_until", "Give a last day or choose “No last day”, not both.")
        elif not self.errors and not self.values():
            self.add_error(None, "Fill in at least one field.")

    def values(self) -> dict[str, Any]:
        """Return the fields to set. An empty one is left as each track has it."""
        values = {name: value for name, value in self.cleaned_data.items() if value}
        if values.pop("never_expires", False):
            values["rights_until"] = None
        elif last_day := values.get("rights_until"):
            values["rights_until"] = last_day.isoformat()  # A job's arguments are JSON.
        return values


class ClaimsForm(forms.Form):
    claims = forms.MultipleChoiceField(
        label="The files claim",
        widget=forms.CheckboxSelectMultiple({"class": "pm-choices"}),
        error_messages={"required": "Tick at least one licence."},
    )

    def __init__(self, counts: Mapping[str, int], data: Any = None) -> None:
        super().__init__(data, initial={"claims": list(counts)})
        self.fields["claims"].choices = [  # type: ignore[attr-defined]
            (claim, f"{claim}: {count:,} track{pluralize(count)}. {self._effect(claim)}")
            for claim, count in counts.items()
        ]

    @staticmethod
    def _effect(claim: str) -> str:
        return "It is open, and clears." if licences.is_open(claim) else "It does not clear."


class VoiceForm(forms.Form):
    voice = forms.TypedChoiceField(
        choices=[*Voice.choices, ("analysis", "Follow the analysis")],
        coerce=lambda choice: choice if choice in Voice.values else "",
        widget=widgets.UnfoldAdminRadioSelectWidget,
    )
