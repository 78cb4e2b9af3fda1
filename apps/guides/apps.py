from django.apps import AppConfig


class GuidesConfig(AppConfig):
    name = "apps.guides"

    def ready(self) -> None:
        from apps.guides import receivers  # noqa: F401
