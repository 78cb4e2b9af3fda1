from apps.guides.admin import bundles, walks  # noqa: F401
