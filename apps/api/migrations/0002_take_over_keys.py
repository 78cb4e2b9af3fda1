"""Keys had no scopes, and were kept in the library's own table. They become read keys."""

from django.db import migrations

FIELDS = ["id", "prefix", "hashed_key", "name", "revoked", "expiry_date"]


def take_over_keys(apps, schema_editor):
    old_keys = apps.get_model("rest_framework_api_key", "APIKey").objects.all()
    keys = apps.get_model("api", "ApiKey").objects
    for old in old_keys.values("created", *FIELDS):
        keys.create(**old, can_give_feedback=False)
        keys.filter(pk=old["id"]).update(created=old["created"])  # Saving set it to now.
    old_keys.delete()

    # Permissions and the admin's log hang on the content type, so they follow it.
    content_types = apps.get_model("contenttypes", "ContentType").objects.filter(model="apikey")
    if not content_types.filter(app_label="api").exists():
        content_types.filter(app_label="rest_framework_api_key").update(app_label="api")


class Migration(migrations.Migration):
    dependencies = [
        ("api", "0001_initial"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("rest_framework_api_key", "0005_auto_20220110_1102"),
    ]

    operations = [migrations.RunPython(take_over_keys)]
