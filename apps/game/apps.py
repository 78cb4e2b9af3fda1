from django.apps import AppConfig


class GameConfig(AppConfig):
    name = "apps.game"

    def ready(self) -> None:
        from apps.game import receivers  # noqa: F401
