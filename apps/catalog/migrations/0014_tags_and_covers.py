import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0013_musicbrainz_id"),
    ]

    operations = [
        migrations.AddField(
            model_name="musician",
            name="born",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="It tells namesakes apart.",
                null=True,
                verbose_name="year of birth",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="album",
            field=models.CharField(blank=True, max_length=500),
        ),
        migrations.AddField(
            model_name="track",
            name="claimed_licence",
            field=models.CharField(
                blank=True,
                editable=False,
                help_text="What its file says. Anyone can write that, so it clears nothing.",
                max_length=300,
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="cover",
            field=models.FileField(
                blank=True,
                editable=False,
                help_text="The picture in its file, without metadata.",
                upload_to="",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="isrc",
            field=models.CharField(
                blank=True,
                help_text="The recording's code, without hyphens, such as GBAYE6900531.",
                max_length=12,
                validators=[
                    django.core.validators.RegexValidator("^[A-Z]{2}[A-Z0-9]{3}[0-9]{7}\\Z")
                ],
                verbose_name="ISRC",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="musicbrainz_id",
            field=models.CharField(
                blank=True,
                help_text="The last part of the recording's address there.",
                max_length=36,
                validators=[
                    django.core.validators.RegexValidator(
                        "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\\Z"
                    )
                ],
                verbose_name="MusicBrainz id",
            ),
        ),
        migrations.AddField(
            model_name="track",
            name="year",
            field=models.PositiveSmallIntegerField(
                blank=True, help_text="When it was recorded or released.", null=True
            ),
        ),
        migrations.CreateModel(
            name="OtherGenre",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "genre",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="other_uses",
                        to="catalog.genre",
                    ),
                ),
                (
                    "track",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="other_genres",
                        to="catalog.track",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("track", "genre"), name="other_genre_is_unique")
                ],
            },
        ),
    ]
