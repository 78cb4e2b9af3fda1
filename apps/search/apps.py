from django.apps import AppConfig
from django.db.models.signals import post_migrate


class SearchConfig(AppConfig):
    name = "apps.search"

    def ready(self) -> None:
        from apps.search.receivers import after_migrations

        post_migrate.connect(after_migrations, self)
