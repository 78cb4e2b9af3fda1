"""The tables were made by the curation app, which has handed them over."""

from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("curation", "0005_hand_over_models")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Demo",
                    fields=[
                        (
                            "id",
                            models.PositiveSmallIntegerField(
                                default=1, primary_key=True, serialize=False
                            ),
                        ),
                        (
                            "stage",
                            models.CharField(
                                choices=[
                                    ("requested", "Requested"),
                                    ("rendering", "Has its places, and is rendering its tracks"),
                                    ("loaded", "Loaded"),
                                    ("removed", "Removed"),
                                ],
                                default="requested",
                                max_length=20,
                            ),
                        ),
                        (
                            "rendered",
                            models.JSONField(
                                default=list,
                                help_text="The pieces done so far, even if their tracks were deleted since.",
                            ),
                        ),
                    ],
                    options={
                        "constraints": [
                            models.CheckConstraint(condition=models.Q(("id", 1)), name="one_demo")
                        ],
                    },
                ),
            ]
        )
    ]
