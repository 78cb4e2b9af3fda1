from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recommendations", "0003_reasons_as_data"),
    ]

    operations = [
        migrations.AddField(
            model_name="ranking",
            name="approved_fit",
            field=models.FloatField(help_text="That of the approved list.", null=True),
        ),
        migrations.AddField(
            model_name="ranking",
            name="fit",
            field=models.FloatField(
                db_index=True, help_text="Null for a place without tags.", null=True
            ),
        ),
        migrations.AddField(
            model_name="ranking",
            name="wanted",
            field=models.JSONField(
                default=list, help_text="If the fit is poor: the tags it lacks most."
            ),
        ),
    ]
