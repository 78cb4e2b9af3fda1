"""Sheets of synonyms and blocks, which django-import-export takes in and gives out.

An import only adds, so a sheet neither overrules a curator nor does harm when it is sent twice.
"""

from typing import Any

from django import forms
from import_export.formats.base_formats import CSV
from import_export.resources import ModelResource
from import_export.results import Result
from tablib import Dataset
from unfold.contrib.import_export.forms import ImportForm

from apps.core import sheets
from apps.core.exceptions import ExpectedError
from apps.game.models import Block, Synonym

MAX_ROWS = 500  # Each row is checked against all the others, in one transaction.
MAX_BYTES = 2**20


class RulingResource(ModelResource):
    required: list[str]

    class Meta:
        clean_model_instances = True
        skip_unchanged = True

    def export_field(self, *args: Any, **kwargs: Any) -> object:
        return sheets.escape(super().export_field(*args, **kwargs))

    def import_sheet(self, sheet: sheets.Sheet, **options: Any) -> Result:
        """Import every row, or none. A fault names its row as a spreadsheet shows it."""
        columns = [field.column_name for field in self.get_import_fields()]
        cells = ([row.cells.get(column, "") for column in columns] for row in sheet.rows)
        result = self.import_data(
            Dataset(*cells, headers=columns), rollback_on_validation_errors=True, **options
        )
        for invalid in result.invalid_rows:
            invalid.number = sheet.rows[invalid.number - 1].number
        return result


class SynonymResource(RulingResource):
    required = ["word", "means"]

    class Meta:
        model = Synonym
        fields = import_id_fields = ("word", "means")


class BlockResource(RulingResource):
    required = ["text"]

    class Meta:
        model = Block
        fields = import_id_fields = ("text", "kind")

    def before_import_row(self, row: dict[str, str], **kwargs: Any) -> None:
        row["kind"] = row["kind"].lower() or Block.Kind.WORD


class RulingImportForm(ImportForm):
    """Reads the file as every other sheet is read: in any encoding, with any separator, or XLSX."""

    def __init__(self, formats: Any, resources: list[type[RulingResource]], **kwargs: Any) -> None:
        super().__init__(formats, resources, **kwargs)
        self.fields["format"].widget = forms.HiddenInput()
        self.fields["import_file"].help_text = "CSV or XLSX. Rows are added, and none is changed."
        self.resource = resources[0]()

    def clean_import_file(self) -> Any:
        file = self.cleaned_data["import_file"]
        if file.size > MAX_BYTES:
            raise forms.ValidationError(f"It may be at most {MAX_BYTES // 2**20} MB.")
        columns = {field.column_name: () for field in self.resource.get_import_fields()}
        required = [[column] for column in self.resource.required]
        try:
            self.sheet = sheets.parse_sheet(file.name, file.read(), columns, required)
        except ExpectedError as error:
            raise forms.ValidationError(str(error).splitlines()) from error
        if not 0 < len(self.sheet.rows) <= MAX_ROWS:
            raise forms.ValidationError(f"It must have between 1 and {MAX_ROWS} rows.")
        return file


class AlreadyRead(CSV):
    """The form has read the file, so the library need not."""

    def create_dataset(self, *args: Any, **kwargs: Any) -> Dataset:
        return Dataset()
