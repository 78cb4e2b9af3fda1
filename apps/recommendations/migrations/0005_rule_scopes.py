import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import apps.catalog.models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0009_place_balance"),
        ("recommendations", "0004_fit"),
        ("tagging", "0005_sensitivity_check"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="rule",
            name="city",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="rule",
            name="country",
            field=models.CharField(
                blank=True, choices=apps.catalog.models.country_choices, default="", max_length=2
            ),
        ),
        migrations.AddField(
            model_name="rule",
            name="place_kind",
            field=models.CharField(
                blank=True,
                default="",
                help_text="Such as castle.",
                max_length=200,
                verbose_name="kind of place",
            ),
        ),
        migrations.AlterField(
            model_name="rule",
            name="place",
            field=models.ForeignKey(
                blank=True,
                help_text="One place. For many, leave it empty.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rules",
                to="catalog.place",
            ),
        ),
        migrations.AddConstraint(
            model_name="rule",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("place", None),
                    models.Q(("city", ""), ("country", ""), ("place_kind", "")),
                    _connector="OR",
                ),
                name="rule_is_for_one_place_or_many",
                violation_error_message="Choose one place, or a kind, city or country, not both.",
            ),
        ),
    ]
