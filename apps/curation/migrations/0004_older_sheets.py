from django.db import migrations, models


def protect_withheld_tracks(apps, schema_editor):
    """Nothing says which sheet withheld them, or which older one would clear them again."""
    for track in apps.get_model("catalog", "Track").objects.filter(rights="withheld"):
        if "rights" not in track.edited:
            track.edited = sorted([*track.edited, "rights"])
            track.save(update_fields=["edited"])


class Migration(migrations.Migration):
    dependencies = [("curation", "0003_rejudged_licences")]

    operations = [
        migrations.AddField(
            model_name="edit",
            name="fingerprint",
            field=models.CharField(
                blank=True,
                help_text="Of what an import said about rights and restrictions.",
                max_length=64,
            ),
        ),
        migrations.RunPython(protect_withheld_tracks, migrations.RunPython.noop),
    ]
