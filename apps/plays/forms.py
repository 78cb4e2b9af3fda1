from datetime import timedelta
from typing import Any

from django import forms
from django.utils import timezone

USUAL_DAYS = 30
MAX_YEARS = 10


class PeriodForm(forms.Form):
    """With no dates, it is the last thirty days."""

    first = forms.DateField(label="From", required=False)
    last = forms.DateField(label="To", required=False)

    def clean(self) -> dict[str, Any]:
        last = self.cleaned_data.get("last") or timezone.localdate()
        usual = timedelta(days=min(USUAL_DAYS, last.toordinal()) - 1)
        first = self.cleaned_data.get("first") or last - usual
        if first > last:
            raise forms.ValidationError("The period ends before it begins.")
        if (last - first).days > 366 * MAX_YEARS:
            raise forms.ValidationError(f"Choose a period of at most {MAX_YEARS} years.")
        return {"first": first, "last": last}
