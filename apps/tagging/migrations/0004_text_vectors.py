from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tagging", "0003_learning")]

    operations = [
        migrations.CreateModel(
            name="TextVector",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="A hash of the text and the encoder's version.",
                        max_length=32,
                        unique=True,
                    ),
                ),
                ("vector", models.BinaryField(help_text="Little-endian 16-bit floats.")),
            ],
        ),
    ]
