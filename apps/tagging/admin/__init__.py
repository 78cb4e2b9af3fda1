from apps.tagging.admin import versions  # noqa: F401
