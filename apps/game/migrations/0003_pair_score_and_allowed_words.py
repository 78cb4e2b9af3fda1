from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("game", "0002_private_lobbies"),
    ]

    operations = [
        migrations.AddField(
            model_name="game",
            name="pair_score",
            field=models.PositiveIntegerField(
                db_index=True, default=0, help_text="What two people scored with each other."
            ),
        ),
        migrations.AlterField(
            model_name="block",
            name="kind",
            field=models.CharField(
                choices=[
                    ("word", "A word, wherever it is typed"),
                    ("nickname", "A nickname only"),
                    ("allowed", "Allowed, although the default list or another block covers it"),
                ],
                default="word",
                max_length=20,
            ),
        ),
        migrations.AlterField(
            model_name="block",
            name="text",
            field=models.CharField(
                help_text="However it is spelt, and in any phrase that holds it.", max_length=40
            ),
        ),
        migrations.AlterConstraint(
            model_name="block",
            name="block_is_unique",
            constraint=models.UniqueConstraint(
                fields=("text", "kind"),
                name="block_is_unique",
                violation_error_message="This is already in the list.",
            ),
        ),
    ]
