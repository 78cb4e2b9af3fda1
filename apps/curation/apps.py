from django.apps import AppConfig
from django.db.models.signals import post_migrate


class CurationConfig(AppConfig):
    name = "apps.curation"

    def ready(self) -> None:
        from apps.curation import receivers  # noqa: F401
        from apps.curation.roles import after_migrations

        post_migrate.connect(after_migrations, self)
