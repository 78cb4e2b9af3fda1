"""The part of a preview in which a curator says whether a row is a place that is already here."""

from collections.abc import Iterator
from typing import Any

from django import forms

from apps.imports.doubts import NEW, OTHERS, SAME, SKIP, Doubt
from apps.imports.previews import Preview


class DoubtsForm(forms.Form):
    """Its cleaned data are the importer's answers."""

    prefix = "answer"

    def __init__(self, preview: Preview, data: Any = None) -> None:
        super().__init__(data)
        self.preview = preview
        for doubt in preview.doubts:
            choices = [(str(one.place_id), f"The same place as {one}") for one in doubt.candidates]
            choices += [(NEW, "A new place"), (SKIP, "Leave it out for now")]
            self._ask(str(doubt.row_number), choices, doubt.default)
        if preview.doubts_left_out:
            choices = [
                ("", "Overwrite nothing, and list them in the report"),
                (SAME, "Each is the place that it is most like"),
                (NEW, "Each is a new place"),
            ]
            self._ask(OTHERS, choices, "")

    def _ask(self, key: str, choices: list[tuple[str, str]], default: str) -> None:
        self.fields[key] = forms.ChoiceField(
            choices=choices, initial=default, required=False, widget=forms.RadioSelect
        )

    def questions(self) -> Iterator[tuple[Doubt, list[tuple[Any, list[str]]]]]:
        """Yield each doubt with its radio buttons, and the facts that go with each button."""
        for doubt in self.preview.doubts:
            facts = [*(candidate.facts for candidate in doubt.candidates), [], []]
            yield doubt, list(zip(self[str(doubt.row_number)], facts, strict=True))

    def clean(self) -> dict[str, str]:
        answers = {key: answer for key, answer in self.cleaned_data.items() if answer}
        chosen: dict[str, Doubt] = {}
        for doubt in self.preview.doubts:
            answer = answers.get(str(doubt.row_number), "")
            if answer.isdigit() and (first := chosen.setdefault(answer, doubt)) is not doubt:
                raise forms.ValidationError(
                    f"“{first.name}” and “{doubt.name}” are both set to the same place. "
                    "Choose it for one of them."
                )
        return answers
