from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tagging", "0003_prompted_judgements"),
    ]

    operations = [
        migrations.AlterField(
            model_name="storedanalysis",
            name="sound",
            field=models.CharField(
                blank=True,
                choices=[
                    ("music", "Music"),
                    ("speech", "Speech"),
                    ("silence", "Silence"),
                    ("short", "Too short"),
                    ("cut short", "Cut short"),
                ],
                help_text="Empty if the file was unreadable.",
                max_length=10,
            ),
        ),
    ]
