from apps.curation.admin import (  # noqa: F401
    feedback,
    history,
    identity,
    judgements,
    listings,
    musicians,
    places,
    rules,
    tags,
    tracks,
    users,
)
