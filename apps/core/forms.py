"""What the admin's forms share: above all, that two people can have one open at once."""

import re
from bisect import bisect
from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.formsets import DELETION_FIELD_NAME, INITIAL_FORM_COUNT, TOTAL_FORM_COUNT
from django.http import QueryDict
from django.utils.text import Truncator
from unfold import widgets

from apps.core.collisions import compare

COLLISION = "collision"  # The code of an error that saving again overrules.
SINCE = "while you had this page open"
CHANGED = f"Someone else changed this to “{{}}” {SINCE}. Save again to replace that with yours."
FILE_REPLACED = f"Someone else replaced this file {SINCE}. To replace theirs, choose yours again."
ROW_CHANGED = f"Someone else changed this row {SINCE}. If it should still go, delete it again."
ROW_REMOVED = f"Someone else removed a row that you edited, {SINCE}. Add it again if you want it."


class ConcurrentEditMixin(forms.BaseForm):
    """Merges what was sent with what has been stored since the page was opened.

    Each field carries the value that the page showed, as Django's hidden initial. A field that was
    left alone takes the stored value, and sets of choices are merged. A field that both people
    changed is an error once: the page that comes back has seen their value.

    A field may have `describe(value)` to word its value, and `replaced_by` to name a file field
    whose upload takes its place.

    It must come first among a form's bases, when the fields and their initial values are complete.
    """

    data: Any
    collisions: dict[str | None, str]
    is_outdated = False  # Someone else has changed a field.

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.collisions = {}
        fields = [self[name] for name in self.merged_field_names()]
        for field in fields:
            # Django cannot read a file's hidden initial, and would call the field changed.
            field.field.show_hidden_initial = not (self.is_bound and _is_file(field))
        if self.is_bound and fields:
            self.sent, self.data = self.data, self.data.copy()
            self._says_what_it_saw = any(field.html_initial_name in self.sent for field in fields)
            for field in fields:
                self._merge(field)

    def merged_field_names(self) -> list[str]:
        return [name for name, field in self.fields.items() if not field.disabled]

    def full_clean(self) -> None:
        super().full_clean()
        for name, message in self.collisions.items():
            self.add_error(name, ValidationError(message, COLLISION))

    def _merge(self, field: forms.BoundField) -> None:
        name, seen_name = field.html_name, field.html_initial_name
        if _is_file(field):
            stored_name = str(field.initial or "")
            if field.data and self.sent.get(seen_name, stored_name) != stored_name:
                self.collisions[field.name] = FILE_REPLACED
            return
        hidden = field.field.hidden_widget()
        _put(self.data, seen_name, field.field, field.initial)
        stored = hidden.value_from_datadict(self.data, self.files, seen_name)
        seen = hidden.value_from_datadict(self.sent, self.files, seen_name)
        if isinstance(hidden, forms.MultipleHiddenInput):
            seen, wanted = set(seen if self._says_what_it_saw else stored), set(field.data)
            self.data.setlist(name, sorted({*stored, *wanted - seen} - (seen - wanted)))
            return
        if hidden.value_omitted_from_data(self.sent, self.files, seen_name):
            seen = stored

        seen, wanted, stored = (_meaning(field.field, raw) for raw in (seen, field.data, stored))
        self.is_outdated |= seen != stored
        comparison = compare(seen={name: seen}, wanted={name: wanted}, stored={name: stored})
        is_replaced = getattr(field.field, "replaced_by", None) in self.files
        if comparison.colliding or (is_replaced and seen != stored):
            self.collisions[field.name] = CHANGED.format(_in_words(field.field, field.initial))
        if not (comparison.changed or comparison.colliding):
            _put(self.data, name, field.field, field.initial)
            if isinstance(field.field, forms.CharField):
                field.field.strip = False
        elif isinstance(field.field.widget, forms.Textarea):
            self.data[name] = self.data.get(name, "").replace("\r\n", "\n")


class RowForm(ConcurrentEditMixin, forms.ModelForm):
    """A row of an inline or of an editable list; deleting it can collide too."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        deletion = self.add_prefix(DELETION_FIELD_NAME)
        if self.is_outdated and self.data.pop(deletion, None):
            self.collisions[None] = ROW_CHANGED

    def merged_field_names(self) -> list[str]:
        return super().merged_field_names() if self.instance.pk else []


class RowFormSet(forms.BaseModelFormSet):
    """Drops the rows that someone else has removed, and says so once if one had been edited."""

    data: Any
    files: Any
    lost_an_edit = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.is_bound:
            return
        self._row_key = re.compile(
            rf"((?:initial-)?{re.escape(str(self.prefix))})-([0-9]{{1,4}})-(.+)"
        )
        stored_ids = {"", *(str(row.pk) for row in self.get_queryset())}
        removed = sorted(
            int(found[2])
            for key, value in self.data.items()
            if (found := self._row_key.fullmatch(key)) and found[3] == "id"
            if value not in stored_ids
        )
        if removed:
            self.lost_an_edit = any(map(self._was_edited, removed))
            self.data, self.files = (self._without(removed, d) for d in (self.data, self.files))
            for count in map(self.add_prefix, [TOTAL_FORM_COUNT, INITIAL_FORM_COUNT]):
                with suppress(KeyError, ValueError):  # The management form will say so.
                    self.data[count] = int(self.data[count]) - len(removed)

    def clean(self) -> None:
        if self.lost_an_edit:
            raise ValidationError(ROW_REMOVED)
        super().clean()

    def _was_edited(self, number: int) -> bool:
        row = f"{self.add_prefix(number)}-"
        return any(key.startswith(row) for key in self.files) or any(
            self.data.get(f"initial-{key}", value) != value
            for key, value in self.data.items()
            if key.startswith(row) and value
        )

    def _without(self, removed: list[int], data: QueryDict) -> QueryDict:
        """Take these rows out, and number the others anew."""
        left = QueryDict(mutable=True)
        for key in data:
            if not (found := self._row_key.fullmatch(key)):
                left.setlist(key, data.getlist(key))
            elif (number := int(found[2])) not in removed:
                number -= bisect(removed, number)
                left.setlist(f"{found[1]}-{number}-{found[3]}", data.getlist(key))
        return left


def _is_file(field: forms.BoundField) -> bool:
    return isinstance(field.field, forms.FileField)


def _put(data: QueryDict, name: str, field: forms.Field, value: Any) -> None:
    """Put a stored value among the data, as a browser would have sent it."""
    widget = field.hidden_widget().get_context(name, field.prepare_value(value), None)["widget"]
    parts = widget.get("subwidgets", [widget])
    for key in {name, *(part["name"] for part in parts)}:
        data.setlist(key, [])
    for part in parts:
        data.appendlist(part["name"], (part["value"] or "").replace("\0", "\ufffd"))


def _meaning(field: forms.Field, raw: Any) -> Any:
    """Return what is the same for "4.50" and "4.5", and however a browser ends its lines."""
    if isinstance(field, forms.MultiValueField):
        return [_meaning(*pair) for pair in zip(field.fields, raw, strict=True)]
    if isinstance(field, forms.ModelChoiceField):
        return raw or ""  # What it names may be gone.
    with suppress(ValidationError):
        raw = field.to_python(raw)
    if isinstance(raw, str):
        return ("\n" if isinstance(field.widget, forms.Textarea) else "").join(raw.splitlines())
    return raw


def _in_words(field: forms.Field, value: Any) -> str:
    if hasattr(field, "describe"):
        value = field.describe(value)
    elif isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
        value = field.queryset.filter(pk=value).first()
    elif isinstance(field, forms.ChoiceField):
        value = next((label for key, label in field.widget.choices if key == value), value)
    return "" if value is None else Truncator(str(value)).chars(2000)


def switch(label: str, help_text: str = "") -> forms.BooleanField:
    widget = widgets.UnfoldBooleanSwitchWidget
    return forms.BooleanField(label=label, help_text=help_text, required=False, widget=widget)
