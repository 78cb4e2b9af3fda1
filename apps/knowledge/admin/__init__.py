from apps.knowledge.admin import facts, links, sources, weights  # noqa: F401
