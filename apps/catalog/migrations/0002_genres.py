from django.db import migrations

GENRES = ["Classical", "Medieval", "Opera", "Folk", "Electronic", "Hip Hop", "Jazz", "Pop", "Rock"]


def install(apps, schema_editor):
    Genre = apps.get_model("catalog", "Genre")
    Genre.objects.bulk_create(Genre(name=name) for name in GENRES)


class Migration(migrations.Migration):
    dependencies = [("catalog", "0001_initial")]
    operations = [migrations.RunPython(install, migrations.RunPython.noop)]
