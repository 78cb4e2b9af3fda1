from typing import Any

from django import forms
from django.core.validators import EmailValidator, URLValidator
from unfold.widgets import UnfoldAdminTextInputWidget

SERVICES = ["Wikidata", "DBpedia"]


class SearchForm(forms.Form):
    name = forms.CharField(label="Name", max_length=250, widget=UnfoldAdminTextInputWidget)


class ServiceForm(forms.Form):
    service = forms.ChoiceField(choices=[(name, name) for name in SERVICES])


class PickForm(ServiceForm):
    item_id = forms.RegexField(r"^Q\d{1,12}\Z")


class OffersForm(forms.Form):
    """The browser sends only ids. Addresses and licences come from what Commons told us."""

    offers = forms.MultipleChoiceField(
        error_messages={
            "required": "Tick the recordings that you want.",
            "invalid_choice": "The list has changed since you opened it. Tick them again.",
        }
    )

    def __init__(self, data: Any, offers: list[dict[str, Any]]) -> None:
        super().__init__(data)
        self._offers = {offer["id"]: offer for offer in offers}
        self.fields["offers"].choices = [(key, key) for key in self._offers]  # type: ignore[attr-defined]

    def clean_offers(self) -> list[dict[str, Any]]:
        return [offer for key, offer in self._offers.items() if key in self.cleaned_data["offers"]]


class ContactForm(forms.Form):
    address = forms.CharField(
        label="Your email address or web page",
        max_length=200,
        widget=UnfoldAdminTextInputWidget,
        help_text="Wikimedia asks who is calling, so that it can write if something goes wrong.",
    )

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        is_page = "://" in address or "@" not in address
        validator = URLValidator(["http", "https"]) if is_page else EmailValidator()
        try:
            validator(address)
        except forms.ValidationError:
            raise forms.ValidationError(
                "Give an address like music@example.org or https://example.org/contact."
            ) from None
        return address
