"""The forms of an import: its files, its columns, and the rows in doubt."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import capfirst
from unfold import widgets

from apps.catalog.models import Place
from apps.core import sheets
from apps.core.formats.grids import MAX_ROWS_ABOVE_HEADER
from apps.core.forms import switch
from apps.core.sheets import Columns, Layout
from apps.core.texts import all_keys
from apps.imports import uploads
from apps.imports.audio_batches import Fault
from apps.imports.doubts import NEW, OTHERS, SAME, SKIP, Doubt
from apps.imports.places.pictures import count_pictures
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
    **{key: capfirst(Place._meta.get_field(key).verbose_name) for key in all_keys()},  # type: ignore[union-attr]
}


def label(column: str) -> str:
    return str(LABELS.get(column, column.replace("_", " ").capitalize()))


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


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput(attrs={"class": "pm-files"})

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class SheetForm(forms.Form):
    """Every field but the file is an option of the importer."""

    file = forms.FileField(widget=widgets.UnfoldAdminFileFieldWidget)

    def clean_file(self) -> list[UploadedFile]:
        """Return the sheet, and then whatever goes beside it."""
        sheet, *beside = self.chosen_files()
        if (sheet.size or 0) > sheets.MAX_BYTES:
            raise forms.ValidationError(f"It may be at most {sheets.MAX_BYTES // 2**20} MB.")
        return [sheet, *beside]

    def chosen_files(self) -> list[UploadedFile]:
        return [self.cleaned_data["file"]]


class ItemSheetForm(SheetForm):
    overwrite = switch("Overwrite edits", "Also replace what a curator has edited here since.")


class PlaceSheetForm(ItemSheetForm):
    file = ManyFilesField(help_text="To add pictures, choose a zip of them together with it.")
    draft = switch("Add as drafts", "New places stay out of the API and the survey.")
    credit = forms.CharField(
        label="Credit for the zip’s pictures",
        required=False,
        max_length=200,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Who made them, and under which licence. A picture_credit column goes first.",
    )

    def chosen_files(self) -> list[UploadedFile]:
        """A workbook is a zip too, and so is a shapefile."""
        files = self.cleaned_data["file"]
        files.sort(key=lambda file: file.name.lower().endswith(".zip") and count_pictures(file))
        if len(files) > 2 or (files[1:] and not files[1].name.lower().endswith(".zip")):
            raise forms.ValidationError("Choose one sheet, and at most one zip of pictures.")
        return files


class JudgementSheetForm(SheetForm):
    offered = forms.CharField(
        label="Words offered",
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="With commas between. Leave it empty if they are just the words in the file.",
    )


class UploadForm(forms.Form):
    # Nothing is refused here: the job reports each file by name, and imports the others.
    audio = ManyFilesField(label="Audio files", allow_empty_file=True)
    licence = forms.CharField(
        required=False,
        max_length=300,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Public domain, CC0, CC BY and CC BY-SA clear a track by themselves.",
    )
    cleared = switch("Cleared", "We have the right to play these recordings to the public.")


class MendForm(forms.Form):
    def __init__(self, faults: list[Fault], *args: Any) -> None:
        super().__init__(*args)
        self.faults = faults
        for fault in faults:
            self.fields[f"sheet_{fault.number}"] = forms.FileField(
                label="The mended sheet", required=False, widget=widgets.UnfoldAdminFileFieldWidget
            )
            self.fields[f"without_{fault.number}"] = switch(
                "Go on without this sheet", "Nothing that it says takes effect, rights included."
            )

    def sheets(self) -> list[tuple[Fault, forms.BoundField, forms.BoundField]]:
        return [(f, self[f"sheet_{f.number}"], self[f"without_{f.number}"]) for f in self.faults]

    def clean(self) -> None:
        for _, file, without in self.sheets():
            if not file.errors and bool(file.data) == without.data:
                self.add_error(file.name, "Either choose the mended sheet, or go on without it.")

    def save(self, upload: str) -> dict[str, str]:
        """Store the sheets, and return what takes the place of each faulty one."""
        return {
            str(fault.number): uploads.keep_mended(upload, file.data) if file.data else ""
            for fault, file, _ in self.sheets()
        }
