from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0007_sensitivity_and_voice"),
    ]

    operations = [
        migrations.AddField(
            model_name="place",
            name="graph_types",
            field=models.TextField(
                blank=True,
                editable=False,
                help_text="What the knowledge graph says it is, in words.",
            ),
        ),
    ]
