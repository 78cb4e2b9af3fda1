"""The tables were made by the curation app, which has handed them over."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("curation", "0005_hand_over_models")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Pause",
                    fields=[
                        (
                            "service",
                            models.CharField(max_length=50, primary_key=True, serialize=False),
                        ),
                        ("until", models.DateTimeField()),
                    ],
                    options={
                        "default_permissions": (),
                    },
                ),
                migrations.CreateModel(
                    name="Fetch",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("search", "Search Wikidata"),
                                    ("place", "Fill in a place from Wikidata"),
                                    ("neighbourhood", "Fetch a place's neighbourhood"),
                                    ("recordings", "Find recordings on Wikimedia Commons"),
                                    ("tracks", "Import recordings from Wikimedia Commons"),
                                ],
                                max_length=20,
                            ),
                        ),
                        ("arguments", models.JSONField(default=dict)),
                        ("results", models.JSONField(null=True)),
                        (
                            "replies",
                            models.JSONField(
                                default=dict,
                                help_text="What came before a pause, so that it is not asked for again.",
                            ),
                        ),
                        ("postponements", models.PositiveSmallIntegerField(default=0)),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        (
                            "place",
                            models.ForeignKey(
                                null=True,
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="fetches",
                                to="catalog.place",
                            ),
                        ),
                    ],
                    options={
                        "ordering": ["-pk"],
                        "default_permissions": (),
                    },
                ),
            ]
        )
    ]
