from apps.tagging.admin import versions, vocabulary  # noqa: F401
