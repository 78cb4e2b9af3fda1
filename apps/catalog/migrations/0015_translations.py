from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0014_tags_and_covers"),
    ]

    operations = [
        migrations.AddField(
            model_name="place",
            name="imported_in",
            field=models.CharField(blank=True, editable=False, max_length=15),
        ),
        migrations.AddField(
            model_name="place",
            name="translations",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="Its texts in other languages, such as name_de.",
            ),
        ),
        migrations.AddIndex(
            model_name="place",
            index=models.Index(fields=["source_id"], name="place_source_id"),
        ),
    ]
