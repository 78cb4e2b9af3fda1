from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("api", "0002_take_over_keys"),
    ]

    operations = [
        migrations.AlterField(
            model_name="apikey",
            name="can_give_feedback",
            field=models.BooleanField(
                default=True,
                help_text="Say whether a track suits a place, and report plays.",
                verbose_name="feedback",
            ),
        ),
    ]
