import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("catalog", "0014_tags_and_covers"),
        ("guides", "0003_lost_stops"),
    ]

    operations = [
        migrations.CreateModel(
            name="Receipt",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("day", models.DateField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="DailyCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("scans", models.PositiveIntegerField(default=0)),
                ("plays", models.PositiveIntegerField(default=0)),
                ("former_place", models.JSONField(null=True)),
                ("former_walk", models.JSONField(null=True)),
                ("former_track", models.JSONField(null=True)),
                (
                    "place",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.place",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="catalog.track",
                    ),
                ),
                (
                    "walk",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="guides.walk",
                    ),
                ),
            ],
            options={
                "verbose_name": "scans and plays",
                "verbose_name_plural": "scans and plays",
                "default_permissions": ("view",),
                "indexes": [models.Index(fields=["day", "place"], name="count_by_day_and_place")],
            },
        ),
    ]
