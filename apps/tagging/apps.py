from django.apps import AppConfig


class TaggingConfig(AppConfig):
    name = "apps.tagging"

    def ready(self) -> None:
        import apps.tagging.autotag.receivers
        import apps.tagging.places.receivers  # noqa: F401
