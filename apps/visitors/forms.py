from django import forms

from apps.catalog.models import Track


class PositionForm(forms.Form):
    latitude = forms.FloatField(min_value=-90, max_value=90)
    longitude = forms.FloatField(min_value=-180, max_value=180)
    is_marker = forms.BooleanField(required=False, help_text="A marker's, and not the visitor's.")


class VerdictForm(forms.Form):
    track = forms.ModelChoiceField(Track.objects.music())
    suits = forms.TypedChoiceField(choices=[("yes", "yes"), ("no", "no")], coerce="yes".__eq__)
