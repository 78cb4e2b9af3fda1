from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("guides", "0004_translations_and_introductions"),
    ]

    operations = [
        migrations.AddField(
            model_name="bundle",
            name="recordings",
            field=models.JSONField(
                default=list, editable=False, help_text="The files of its spoken introductions."
            ),
        ),
    ]
