from django.apps import AppConfig
from django.db.models.signals import post_migrate


class TaggingConfig(AppConfig):
    name = "apps.tagging"

    def ready(self) -> None:
        from apps.tagging.receivers import after_migrations

        post_migrate.connect(after_migrations, self)
