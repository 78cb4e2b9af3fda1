from django.apps import AppConfig


class PlaysConfig(AppConfig):
    name = "apps.plays"

    def ready(self) -> None:
        import apps.plays.receivers  # noqa: F401
