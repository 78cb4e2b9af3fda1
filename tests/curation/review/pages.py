"""Using the admin's pages as a browser would."""

from apps.curation.models import Edit
from apps.tagging.profiles import profile_of
from tests.pages import admin_url


def words(item):
    return " ".join(entry.tag.name for entry in profile_of(item))


def edit(client, item, **changes):
    """Open the item's page, and save it with these changes."""
    url = admin_url(item, "change", item.pk)
    context = client.get(url).context
    forms = [context["adminform"].form]
    for inline in context["inline_admin_formsets"]:
        forms += [inline.formset.management_form, *inline.formset.forms]
    data = {}
    for field in (field for form in forms for field in form):
        if field.value() is not None and field.value() is not False:
            data[field.html_name] = data[field.html_initial_name] = field.value()
    response = client.post(url, data | changes)
    assert response.status_code == 302, response.context["errors"]
    item.refresh_from_db()


def act(client, action, items, query="", **data):
    data |= {"action": action, "_selected_action": [item.pk for item in items]}
    return client.post(admin_url(items[0], "changelist") + query, data, follow=True)


def revert(client, edit=None):
    edit = edit or Edit.objects.first()
    return client.post(admin_url(edit, "revert", edit.pk), follow=True)
