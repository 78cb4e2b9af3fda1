from typing import Any

from django import forms

from apps.evaluation.models.studies import MAX_STIMULI, paper_methods
from apps.recommendations.models import Method
from apps.search.models import CategoryWeights
from apps.search.scoring.weights import PAPER_WEIGHTS


class StudyForm(forms.ModelForm):
    methods = forms.MultipleChoiceField(
        choices=Method.choices,
        initial=paper_methods,
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "pm-choices"}),
        help_text="The paper compared all but Curated.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.is_draft:  # The admin's read-only fields leave a declared one alone.
            self.fields.pop("methods", None)

    def clean_methods(self) -> list[str]:
        return [method for method in Method.values if method in self.cleaned_data["methods"]]

    def clean_places(self) -> Any:
        if len(places := self.cleaned_data["places"]) > MAX_STIMULI:
            raise forms.ValidationError(f"Choose at most {MAX_STIMULI} places.")
        return places


class WeightsForm(forms.ModelForm):
    class Meta:
        model = CategoryWeights
        fields = list(PAPER_WEIGHTS)
