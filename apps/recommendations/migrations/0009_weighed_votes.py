from django.db import migrations


def ask_for_ranking(apps, schema_editor):
    """Votes now shift a prediction, where they replaced it. Approved lists stay as they are."""
    if apps.get_model("tagging", "Judgement").objects.exists():
        apps.get_model("recommendations", "StaleMark").objects.create()
        apps.get_model("jobs", "Job").objects.create(
            kind="rank", title="Rank music for places", queue="ranking", arguments={"refresh": True}
        )


class Migration(migrations.Migration):
    dependencies = [
        ("recommendations", "0008_cutoffs"),
        ("tagging", "0008_retraining"),
    ]

    operations = [migrations.RunPython(ask_for_ranking, migrations.RunPython.noop)]
