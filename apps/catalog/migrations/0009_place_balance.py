import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0008_graph_types"),
    ]

    operations = [
        migrations.AddField(
            model_name="place",
            name="balance",
            field=models.FloatField(
                blank=True,
                help_text="From 0, mood alone, to 1, ties alone. Empty for the site's, under Weights.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1),
                ],
                verbose_name="balance of feeling and facts",
            ),
        ),
    ]
