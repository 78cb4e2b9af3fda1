import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tagging", "0002_vocabulary"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredAnalysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("audio_hash", models.CharField(max_length=64)),
                (
                    "tagger",
                    models.CharField(
                        choices=[("default", "Default tagger"), ("paper", "Paper’s tagger")],
                        max_length=20,
                    ),
                ),
                ("extractor", models.CharField(max_length=100)),
                (
                    "sound",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("music", "Music"),
                            ("speech", "Speech"),
                            ("silence", "Silence"),
                            ("short", "Too short"),
                        ],
                        help_text="Empty if the file was unreadable.",
                        max_length=10,
                    ),
                ),
                ("loudness_lufs", models.FloatField(null=True)),
                ("genre", models.CharField(blank=True, max_length=100)),
                (
                    "vector",
                    models.BinaryField(
                        help_text="Little-endian float32, for music only.", null=True
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stored analyses",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("audio_hash", "extractor"), name="analysed_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "tagger",
                    models.CharField(
                        choices=[("default", "Default tagger"), ("paper", "Paper’s tagger")],
                        max_length=20,
                    ),
                ),
                ("extractor", models.CharField(max_length=100)),
                (
                    "file",
                    models.FileField(
                        blank=True, help_text="Empty once it has been pruned.", upload_to=""
                    ),
                ),
                (
                    "tag_ids",
                    models.JSONField(
                        help_text="By word, as the words were spelt when it was trained."
                    ),
                ),
                ("labelled_tracks", models.PositiveIntegerField()),
                ("threshold", models.FloatField()),
                (
                    "profile_size",
                    models.FloatField(
                        blank=True,
                        help_text="If set, the threshold gives this many tags a track.",
                        null=True,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("in use", "In Use"),
                            ("held", "Held back"),
                            ("replaced", "Replaced"),
                        ],
                        default="held",
                        max_length=20,
                    ),
                ),
                (
                    "chosen_for",
                    models.CharField(
                        help_text="A digest of the labels for which no other model need be trained.",
                        max_length=64,
                    ),
                ),
                (
                    "is_applied",
                    models.BooleanField(
                        default=False, help_text="The predictions are this model's."
                    ),
                ),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="trained"),
                ),
                ("promoted_at", models.DateTimeField(blank=True, null=True)),
                ("scores", models.JSONField(default=dict)),
                ("previous_scores", models.JSONField(default=dict)),
                ("paper_scores", models.JSONField(blank=True, null=True)),
                ("validation", models.CharField(blank=True, max_length=100)),
                (
                    "gain",
                    models.FloatField(
                        blank=True, help_text="In ROC-AUC, over the previous one.", null=True
                    ),
                ),
                (
                    "previous",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="tagging.modelversion",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "default_permissions": ["change", "view"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "in use")),
                        fields=("status",),
                        name="one_model_is_in_use",
                    )
                ],
            },
        ),
    ]
