from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0005_place_aliases"),
    ]

    operations = [
        migrations.AddField(
            model_name="track",
            name="opening_hash",
            field=models.CharField(blank=True, db_index=True, editable=False, max_length=64),
        ),
        migrations.AddField(
            model_name="track",
            name="sound_hash",
            field=models.CharField(blank=True, db_index=True, editable=False, max_length=64),
        ),
        migrations.AlterField(
            model_name="track",
            name="sound",
            field=models.CharField(
                choices=[
                    ("music", "Music"),
                    ("speech", "Speech"),
                    ("silence", "Silence"),
                    ("short", "Too short"),
                    ("cut short", "Cut short"),
                ],
                default="music",
                help_text="Only music is recommended. Your choice outranks the analysis.",
                max_length=10,
            ),
        ),
    ]
