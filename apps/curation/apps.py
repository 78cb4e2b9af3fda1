from django.apps import AppConfig
from django.db.models.signals import post_migrate


class CurationConfig(AppConfig):
    name = "apps.curation"

    def ready(self) -> None:
        import apps.curation.backups.leftovers
        import apps.curation.duplicates.jobs
        import apps.curation.history.models
        import apps.curation.recovery
        import apps.curation.reviewing.receivers  # noqa: F401
        from apps.curation.roles.groups import after_migrations

        post_migrate.connect(after_migrations, self)
