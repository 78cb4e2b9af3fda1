import re

from django.db import migrations, models

# A user's name holds no space, so only a key was ever written down like this.
KEY_AS_AUTHOR = re.compile(r"API key .* \(([A-Za-z0-9]{8})\)", re.DOTALL)


def name_keys(apps, schema_editor):
    edits = apps.get_model("curation", "Edit").objects.filter(author=None).order_by()
    for name in list(edits.values_list("author_name", flat=True).distinct()):
        if match := KEY_AS_AUTHOR.fullmatch(name):
            edits.filter(author_name=name).update(key_prefix=match[1])


class Migration(migrations.Migration):
    dependencies = [("curation", "0005_hand_over_models")]

    operations = [
        migrations.AddField(
            model_name="edit",
            name="key_prefix",
            field=models.CharField(
                blank=True, help_text="Of the API key that made it, if one did.", max_length=8
            ),
        ),
        migrations.RunPython(name_keys, migrations.RunPython.noop),
    ]
