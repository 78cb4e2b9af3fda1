from apps.curation.admin import (  # noqa: F401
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
