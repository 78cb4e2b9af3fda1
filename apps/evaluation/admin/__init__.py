from apps.evaluation.admin import offline, participants, studies  # noqa: F401
