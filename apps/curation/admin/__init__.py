from apps.curation.admin import judgements, musicians, places, tracks, users  # noqa: F401
