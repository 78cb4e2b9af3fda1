from django.db import migrations


def ask_for_retraining(apps, schema_editor):
    """Corrections may have skewed the model in use. One that a curator went back to is left."""
    versions = apps.get_model("tagging", "ModelVersion").objects.filter(tagger="default")
    latest = versions.order_by("pk").last()
    if latest and latest.status == "in use" and latest.labelled_tracks:
        versions.filter(pk=latest.pk).update(chosen_for="")
        apps.get_model("jobs", "Job").objects.create(
            kind="autotag", title="Tag tracks", queue="analysis"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_previews_and_links"),
        ("tagging", "0007_clashes_are_left_out"),
    ]

    operations = [migrations.RunPython(ask_for_retraining, migrations.RunPython.noop)]
