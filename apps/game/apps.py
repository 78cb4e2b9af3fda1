from django.apps import AppConfig
from django.db.models.signals import post_migrate


class GameConfig(AppConfig):
    name = "apps.game"

    def ready(self) -> None:
        from apps.game.receivers import after_migrations

        post_migrate.connect(after_migrations, self)
