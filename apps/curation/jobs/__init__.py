from apps.curation.jobs import history, place_edits, review, track_edits  # noqa: F401
