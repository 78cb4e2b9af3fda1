"""The part of a preview in which a curator says what each column holds."""

from collections.abc import Iterator
from typing import Any

from django import forms

from apps.core.formats.grids import MAX_ROWS_ABOVE_HEADER
from apps.core.sheets import Columns, Layout
from apps.imports.previews import Column, Preview

LABELS = {
    "coordinates": "Latitude and longitude",
    "duration_s": "Length (only exported)",
    "id": "Id, here or in the sheet",
    "iri": "Graph IRI",
    "is_published": "Published",
    "is_synthesised": "Synthesised",
    "voice": "Voice or instrumental",
    "profile": "Profile (only exported)",
    "source_id": "Id in your own system",
    "suggested_voice": "Suggested voice (only exported)",
    "uuid": "UUID",
}


def label(column: str) -> str:
    return LABELS.get(column, column.replace("_", " ").capitalize())


class LayoutForm(forms.Form):
    def __init__(self, preview: Preview, known: Columns, data: Any = None) -> None:
        super().__init__(data)
        self.preview = preview
        if preview.header_row is not None:
            self.fields["header_row"] = forms.IntegerField(
                min_value=0, max_value=MAX_ROWS_ABOVE_HEADER, initial=preview.header_row
            )
        choices = [("", "Not used"), *((name, label(name)) for name in known)]
        for column in preview.columns:
            self.fields[f"column_{column.position}"] = forms.ChoiceField(
                choices=choices, initial=column.meaning, required=False
            )

    def columns(self) -> Iterator[tuple[Column, forms.BoundField]]:
        return ((column, self[f"column_{column.position}"]) for column in self.preview.columns)

    def clean(self) -> None:
        titles: dict[str, str] = {}
        for column, field in self.columns():
            if meaning := self.cleaned_data.get(field.name):
                if meaning in titles:
                    raise forms.ValidationError(
                        f"“{titles[meaning]}” and “{column.title}” are both set to "
                        f"“{label(meaning)}”. Choose it for one of them."
                    )
                titles[meaning] = column.title

    def layout(self) -> Layout:
        header_row = self.cleaned_data.get("header_row")
        if header_row and self.changed_data == ["header_row"]:
            return Layout(header_row=header_row, positions=None)  # Let the new header speak.
        meanings = ((self.cleaned_data[field.name], column) for column, field in self.columns())
        return Layout(header_row=header_row, positions={m: c.position for m, c in meanings if m})
