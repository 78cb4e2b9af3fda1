from django.db import migrations

from apps.catalog import licences


def open_licences_now_understood(apps, schema_editor):
    """Or each such track would be cleared only when something next saved it."""
    closed = apps.get_model("catalog", "Track").objects.filter(licence_is_open=False).order_by()
    for licence in list(closed.values_list("licence", flat=True).distinct()):
        if licences.is_open(licence):
            closed.filter(licence=licence).update(licence_is_open=True)


class Migration(migrations.Migration):
    dependencies = [("curation", "0006_keys_of_edits")]
    operations = [migrations.RunPython(open_licences_now_understood, migrations.RunPython.noop)]
