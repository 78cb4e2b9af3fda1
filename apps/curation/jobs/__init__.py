from apps.curation.jobs import history, merges, place_edits, review, track_edits  # noqa: F401
