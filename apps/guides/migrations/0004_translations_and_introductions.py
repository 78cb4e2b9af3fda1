import django.db.models.deletion
from django.db import migrations, models

import apps.core.languages
import apps.guides.models.introductions


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0015_translations"),
        ("guides", "0003_lost_stops"),
    ]

    operations = [
        migrations.AddField(
            model_name="walk",
            name="translations",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="Its texts in other languages, such as name_de.",
            ),
        ),
        migrations.CreateModel(
            name="Introduction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(choices=apps.core.languages.choices, max_length=15)),
                (
                    "audio",
                    models.FileField(
                        editable=False,
                        max_length=200,
                        upload_to=apps.guides.models.introductions.recording_path,
                    ),
                ),
                ("duration_s", models.FloatField(editable=False)),
                (
                    "text",
                    models.TextField(
                        help_text="What is said, for those who cannot listen.", max_length=20000
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="introductions",
                        to="catalog.place",
                    ),
                ),
                (
                    "walk",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="introductions",
                        to="guides.walk",
                    ),
                ),
            ],
            options={
                "verbose_name": "spoken introduction",
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("walk", None)),
                        fields=("place", "language"),
                        name="one_introduction_per_place_and_language",
                    ),
                    models.UniqueConstraint(
                        fields=("walk", "place", "language"),
                        name="one_introduction_per_stop_and_language",
                    ),
                ],
            },
        ),
    ]
