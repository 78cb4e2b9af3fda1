"""The demo and the live sources become apps of their own, and take their tables with them."""

from django.db import migrations

TABLES = {"demo": "demo_demo", "errand": "sources_fetch", "pause": "sources_pause"}
NEW_NAMES = {
    "demo": ("demo", "demo"),
    "errand": ("sources", "fetch"),
    "pause": ("sources", "pause"),
}


def move_content_types(apps, schema_editor):
    """Permissions hang on them, and so follow."""
    content_types = apps.get_model("contenttypes", "ContentType").objects
    for old, (app_label, model) in NEW_NAMES.items():
        if not content_types.filter(app_label=app_label, model=model).exists():
            moved = content_types.filter(app_label="curation", model=old)
            moved.update(app_label=app_label, model=model)


class Migration(migrations.Migration):
    dependencies = [
        ("contenttypes", "0002_remove_content_type_name"),
        ("curation", "0004_older_sheets"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            database_operations=[migrations.AlterModelTable(*names) for names in TABLES.items()],
            state_operations=[migrations.DeleteModel(name) for name in TABLES],
        ),
        migrations.RunPython(move_content_types),
    ]
