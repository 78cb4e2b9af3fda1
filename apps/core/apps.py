from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "apps.core"
    verbose_name = "Site"

    def ready(self) -> None:
        import apps.core.receivers  # noqa: F401
