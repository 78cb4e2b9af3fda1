import django.core.validators
from django.db import migrations, models

import apps.core.languages


def give_first_version(registry, schema_editor):
    """Or the first page to be asked for would have to write, and so wait for any long import."""
    registry.get_model("core", "Revision").objects.create(subject="site identity")


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0002_versioned_cache"),
    ]

    operations = [
        migrations.CreateModel(
            name="SiteIdentity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        default="placemusic",
                        help_text="It heads every public page and sign.",
                        max_length=60,
                    ),
                ),
                ("logo", models.FileField(blank=True, max_length=200, upload_to="identity")),
                (
                    "colour",
                    models.CharField(
                        blank=True,
                        help_text="Such as #c8102e. It is made darker or lighter where text needs that.",
                        max_length=7,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A#[0-9a-f]{6}\\Z", "Give a colour such as #c8102e."
                            )
                        ],
                    ),
                ),
                (
                    "main_language",
                    models.CharField(
                        choices=apps.core.languages.choices,
                        default="en",
                        help_text="For signs, and for visitors whose own language is not offered.",
                        max_length=15,
                    ),
                ),
                ("languages", models.JSONField(blank=True, default=list)),
                (
                    "imprint_url",
                    models.URLField(blank=True, max_length=500, verbose_name="imprint"),
                ),
                (
                    "privacy_url",
                    models.URLField(blank=True, max_length=500, verbose_name="privacy policy"),
                ),
                (
                    "accessibility_url",
                    models.URLField(
                        blank=True, max_length=500, verbose_name="accessibility statement"
                    ),
                ),
                (
                    "has_game",
                    models.BooleanField(
                        default=True,
                        help_text="Off, it also stops the studies in which people play.",
                        verbose_name="game",
                    ),
                ),
                ("has_survey", models.BooleanField(default=True, verbose_name="tagging survey")),
                (
                    "has_song_search",
                    models.BooleanField(
                        default=True,
                        help_text="With each song’s own page.",
                        verbose_name="song search",
                    ),
                ),
                (
                    "embed_origins",
                    models.TextField(
                        blank=True,
                        help_text="One a line, such as https://www.example.org. With none, no website may.",
                        verbose_name="websites that may embed the player",
                    ),
                ),
            ],
            options={
                "verbose_name": "site identity",
                "verbose_name_plural": "site identity",
                "default_permissions": ("view", "change"),
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("id", 1)), name="there_is_one_site_identity"
                    )
                ],
            },
        ),
        migrations.RunPython(give_first_version, migrations.RunPython.noop),
    ]
