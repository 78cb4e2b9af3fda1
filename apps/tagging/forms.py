from typing import Any

from django import forms
from django.utils.translation import gettext as _

from apps.tagging.models import Tag
from apps.tagging.models.evidence import Kind
from apps.tagging.survey import open_to_taggers


class AnswerForm(forms.Form):
    # The words on the page, which are not the vocabulary if a curator has changed it since.
    offered = forms.ModelMultipleChoiceField(Tag.objects.all())
    chosen = forms.ModelMultipleChoiceField(Tag.objects.all(), required=False)
    action = forms.ChoiceField(choices=[(name, name) for name in ("save", "none", "skip")])

    def __init__(self, kind: Kind, data: Any) -> None:
        super().__init__(data)
        self.fields["item"] = forms.ModelChoiceField(open_to_taggers(kind))

    def clean(self) -> None:
        action, chosen = self.cleaned_data.get("action"), self.cleaned_data.get("chosen")
        if action == "none" and chosen:
            self.add_error(
                None, _("Save to keep your ticks. To say that none fits, untick them first.")
            )
        elif action == "save" and not chosen:
            self.add_error(None, _("Tick at least one word, or say that none fits."))
