from django.db import migrations, models


def mark_previews(apps, schema_editor):
    previews = models.Q(kind__endswith=".preview_uploaded_sheet") | models.Q(
        arguments__dry_run=True
    )
    apps.get_model("jobs", "Job").objects.filter(previews).update(is_preview=True)


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_allow_long_arguments"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="is_preview",
            field=models.BooleanField(default=False, help_text="It only says what it would do."),
        ),
        migrations.AddField(
            model_name="job",
            name="links",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.RunPython(mark_previews, migrations.RunPython.noop),
    ]
