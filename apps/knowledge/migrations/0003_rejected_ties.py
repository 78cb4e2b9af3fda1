import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_place_aliases"),
        ("knowledge", "0002_eras"),
    ]

    operations = [
        migrations.CreateModel(
            name="RejectedTie",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "musician",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejected_ties",
                        to="catalog.musician",
                    ),
                ),
                (
                    "place",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejected_ties",
                        to="catalog.place",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rejected_ties",
                        to="catalog.track",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": ("add", "delete", "view"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("musician", None), ("track__isnull", False)),
                            models.Q(("musician__isnull", False), ("track", None)),
                            _connector="OR",
                        ),
                        name="rejected_tie_has_one_end",
                    ),
                    models.UniqueConstraint(
                        fields=("place", "musician"), name="name_is_rejected_once"
                    ),
                    models.UniqueConstraint(
                        fields=("place", "track"), name="title_is_rejected_once"
                    ),
                ],
            },
        ),
    ]
