from apps.curation.admin import (  # noqa: F401
    feedback,
    history,
    judgements,
    listings,
    musicians,
    places,
    rules,
    tags,
    tracks,
    users,
)
