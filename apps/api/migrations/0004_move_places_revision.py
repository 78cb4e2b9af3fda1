from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("api", "0003_places_revision")]

    operations = [migrations.DeleteModel(name="PlacesRevision")]
