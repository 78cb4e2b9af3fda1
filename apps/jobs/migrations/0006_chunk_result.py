from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0005_chunks_and_edits_queue")]

    operations = [migrations.AddField("chunk", "result", models.BinaryField(default=bytes))]
