from apps.imports.admin import catalog  # noqa: F401
