import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0008_graph_types"),
        ("tagging", "0004_cut_short"),
    ]

    operations = [
        migrations.CreateModel(
            name="SensitivityCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the place's texts as they were checked.", max_length=32
                    ),
                ),
                ("by_model", models.BooleanField(help_text="Otherwise by the word list alone.")),
                (
                    "place",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sensitivity_check",
                        to="catalog.place",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
