from django.db import migrations, models
from django.utils import timezone


def begin_record(apps, schema_editor):
    """Nobody knows when what is here last changed."""
    update, publication = (apps.get_model("api", name) for name in ("Update", "Publication"))
    for label in ("catalog.Place", "guides.Walk", "catalog.Track", "catalog.Musician"):
        model = apps.get_model(label)
        kind = model._meta.model_name
        if model.objects.exists():
            update.objects.create(kind=kind, at=timezone.now())
        if kind in ("place", "walk"):
            ids = model.objects.filter(is_published=True).values_list("pk", flat=True)
            publication.objects.bulk_create(publication(kind=kind, item_id=pk) for pk in ids)


class Migration(migrations.Migration):
    dependencies = [
        ("api", "0003_reporting_plays"),
        ("catalog", "0015_translations"),
        ("guides", "0004_translations_and_introductions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Publication",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("item_id", models.BigIntegerField()),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("kind", "item_id"), name="publication_is_unique"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Update",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                (
                    "item_id",
                    models.BigIntegerField(help_text="Empty if it may be any item.", null=True),
                ),
                (
                    "at",
                    models.DateTimeField(help_text="Empty until just after its commit.", null=True),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["at"], name="update_at"),
                    models.Index(fields=["kind", "item_id"], name="update_item"),
                ],
            },
        ),
        migrations.RunPython(begin_record, migrations.RunPython.noop),
    ]
