import uuid

from django.db import migrations, models


def request_scaling(apps, schema_editor):
    database = schema_editor.connection.alias
    if apps.get_model("catalog", "Picture").objects.using(database).exists():
        apps.get_model("jobs", "Job").objects.using(database).create(
            kind="apps.catalog.pictures.scale_pictures", title="Scale pictures", queue="imports"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0003_place_position"),
        ("jobs", "0002_allow_long_arguments"),
    ]

    operations = [
        migrations.CreateModel(
            name="PlacesRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.UUIDField(default=uuid.uuid4)),
            ],
            options={"default_permissions": ()},
        ),
        migrations.AddField(
            model_name="picture",
            name="scaled_image",
            field=models.FileField(
                blank=True,
                editable=False,
                help_text="The same file, or a lighter copy. Empty until a job has looked.",
                upload_to="",
            ),
        ),
        migrations.RunPython(request_scaling, migrations.RunPython.noop),
    ]
