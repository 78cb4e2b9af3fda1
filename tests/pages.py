"""An admin page, as a browser holds it between opening and saving."""

import re
from html.parser import HTMLParser

from django.urls import reverse


def admin_url(item, view, *args):
    return reverse(f"admin:{item._meta.app_label}_{item._meta.model_name}_{view}", args=args)


class OpenPage(HTMLParser):
    """The values that the controls of a page would send, by name."""

    def __init__(self, client, item_or_url, response=None):
        super().__init__()
        self.client, self.url = client, item_or_url
        if not isinstance(item_or_url, str):
            self.url = admin_url(item_or_url, "change", item_or_url.pk)
        self.response = response or client.get(self.url)
        self.values, self._select, self._textarea = {}, None, None
        self.feed(self.response.text)

    def save(self, **changes):
        """Return the page that comes back, or None if it was saved. None unticks a box."""
        data = {name: value for name, value in (self.values | changes).items() if value is not None}
        response = self.client.post(self.url, data | {"_save": ""})
        assert response.status_code in (200, 302)
        return OpenPage(self.client, self.url, response) if response.status_code == 200 else None

    def handle_starttag(self, tag, attributes):
        attrs = dict(attributes)
        name, kind, value = attrs.get("name"), attrs.get("type"), attrs.get("value")
        if tag == "option" and self._select:
            name, is_multiple = self._select
            if is_multiple and "selected" in attrs:
                self._add(name, value)
            elif not is_multiple and ("selected" in attrs or name not in self.values):
                self.values[name] = [value]
        elif not name or "__prefix__" in name or "disabled" in attrs:
            return
        elif tag == "select":
            self._select = name, "multiple" in attrs
        elif tag == "textarea":
            self._textarea, self.values[name] = name, [""]
        elif tag == "input" and kind in ("checkbox", "radio"):
            if "checked" in attrs:
                self._add(name, "on" if value is None else value)
        elif tag == "input" and kind not in ("submit", "file"):
            self._add(name, re.sub("[\r\n]", "", value or "") if kind != "hidden" else value or "")

    def handle_data(self, text):
        if self._textarea:
            self.values[self._textarea] = [_with_crlf(text.removeprefix("\n"))]

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._select = self._textarea = None

    def _add(self, name, value):
        self.values.setdefault(name, []).append(_with_crlf(value))


def _with_crlf(text):
    return re.sub(r"\r\n|\r|\n", "\r\n", text)
