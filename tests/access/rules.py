"""Who may use each address. Every URL needs a line here, or it fails test_every_url.py.

A line is an address, who may GET it, and who may POST to it (or PUT, PATCH or DELETE, in the API).
All others must be refused. A name in braces is the id of an object in world.py. A model's five
usual admin pages need no line: they follow its permissions, and need only an object.
"""

NOBODY = frozenset()
ADMINISTRATOR = {"administrator"}
CURATORS = ADMINISTRATOR | {"curator"}
REVIEWERS = CURATORS | {"reviewer"}
RESEARCHERS = CURATORS | {"researcher"}
ROLES = REVIEWERS | RESEARCHERS
STAFF = ROLES | {"staff with no role"}
GUEST = {"guest"}  # Not logged in, but seated in the game and enrolled in the study.
WRITE_KEY = {"write key"}
READ_KEYS = WRITE_KEY | {"read key"}
FEEDBACK_KEY = {"feedback key"}
KEYS = READ_KEYS | FEEDBACK_KEY
ANYONE = STAFF | GUEST | KEYS | {"visitor"}

# These take a POST only to keep a position out of logs, and change nothing.
NEED_NO_CSRF_TOKEN = {"/map/markers/", "/map/near/"}

RULES = [
    ("/healthz", ANYONE, NOBODY),
    ("/metrics", NOBODY, NOBODY),  # It has a key of its own.
    # Visitors
    ("/", ANYONE, NOBODY),
    ("/map/markers/", NOBODY, ANYONE),
    ("/map/near/", NOBODY, ANYONE),
    ("/places/church-{place}/", ANYONE, NOBODY),
    ("/places/church-{place}/sign/", ANYONE, NOBODY),
    ("/places/{place}/feedback/", NOBODY, ANYONE),
    ("/places/draft-{draft}/", ROLES, NOBODY),
    ("/places/draft-{draft}/sign/", ROLES, NOBODY),
    ("/places/{draft}/feedback/", NOBODY, NOBODY),
    ("/pictures/{picture}/", ANYONE, NOBODY),
    ("/pictures/{draft_picture}/", ROLES, NOBODY),
    ("/walks/", ANYONE, NOBODY),
    ("/walks/tour-{walk}/", ANYONE, NOBODY),
    ("/walks/tour-{walk}/signs/", ANYONE, NOBODY),
    ("/walks/draft-{draft_walk}/", RESEARCHERS, NOBODY),
    ("/walks/draft-{draft_walk}/signs/", RESEARCHERS, NOBODY),
    ("/tracks/", ANYONE, NOBODY),
    ("/tracks/{track}/", ANYONE, NOBODY),
    ("/audio/{track}/", ANYONE, NOBODY),
    ("/audio/{track}/download/", ANYONE, NOBODY),
    ("/audio/{track}/cover/", ANYONE, NOBODY),
    ("/audio/{uncleared}/cover/", ROLES, NOBODY),
    ("/audio/{uncleared}/", ROLES, NOBODY),
    ("/audio/{uncleared}/download/", NOBODY, NOBODY),
    # Taggers and players
    ("/tag/", ANYONE, ANYONE),
    ("/tag/places/", ANYONE, ANYONE),
    ("/tag/tracks/", ANYONE, ANYONE),
    ("/play/", ANYONE, NOBODY),
    ("/play/in/public/", ANYONE, NOBODY),
    ("/play/in/private/", NOBODY, NOBODY),
    ("/play/enrol/", NOBODY, ANYONE),
    ("/play/clips/{game}/1/", GUEST, NOBODY),
    ("/play/leaderboard/", ANYONE, NOBODY),
    # Participants
    ("/study/open/", ANYONE, ANYONE),
    ("/study/open/resume/?key=unknown", NOBODY, NOBODY),
    ("/study/open/resume/?key={private_link}", ANYONE, ANYONE),
    ("/study/open/withdraw/", ANYONE, ANYONE),
    ("/study/open/leave/", NOBODY, ANYONE),
    ("/study/open/game/", ANYONE, ANYONE),
    ("/study/open/audio/{step}/1/", GUEST, NOBODY),
    ("/study/unopened/", NOBODY, NOBODY),
    # The API
    ("/api/v1/docs/", ANYONE, NOBODY),
    ("/api/v1/schema/", ANYONE, NOBODY),
    ("/api/v1/", READ_KEYS, NOBODY),
    ("/api/v1/nearby/?lat=51&lon=12", READ_KEYS, NOBODY),
    ("/api/v1/match/?tags=Calm", READ_KEYS, NOBODY),
    ("/api/v1/places/", READ_KEYS, WRITE_KEY),
    ("/api/v1/places/{place}/", READ_KEYS, WRITE_KEY),
    ("/api/v1/places/{place}/recommendations/", READ_KEYS, NOBODY),
    ("/api/v1/places/{draft}/", NOBODY, NOBODY),
    ("/api/v1/places/{draft}/recommendations/", NOBODY, NOBODY),
    ("/api/v1/tracks/", READ_KEYS, WRITE_KEY),
    ("/api/v1/tracks/{track}/", READ_KEYS, WRITE_KEY),
    ("/api/v1/tracks/{track}/similar/", READ_KEYS, NOBODY),
    ("/api/v1/tracks/{track}/places/", READ_KEYS, NOBODY),
    ("/api/v1/musicians/", READ_KEYS, NOBODY),
    ("/api/v1/musicians/{musician}/", READ_KEYS, NOBODY),
    ("/api/v1/tags/", READ_KEYS, NOBODY),
    ("/api/v1/genres/", READ_KEYS, NOBODY),
    ("/api/v1/feedback/", NOBODY, FEEDBACK_KEY),
    ("/api/v1/walks/", READ_KEYS, WRITE_KEY),
    ("/api/v1/walks/playlist/", NOBODY, READ_KEYS),
    ("/api/v1/walks/{walk}/", READ_KEYS, WRITE_KEY),
    ("/api/v1/walks/{draft_walk}/", NOBODY, NOBODY),
    ("/api/v1/bundles/", READ_KEYS, READ_KEYS),
    ("/api/v1/bundles/{bundle}/", READ_KEYS, NOBODY),
    ("/api/v1/bundles/{bundle}/download/", READ_KEYS, NOBODY),
    ("/api/v1/bundles/{draft_bundle}/", NOBODY, NOBODY),
    ("/api/v1/bundles/{draft_bundle}/download/", NOBODY, NOBODY),
    # The admin itself
    ("/admin/login/", ANYONE, ANYONE),
    ("/admin/logout/", NOBODY, STAFF),
    ("/admin/", STAFF, STAFF),
    ("/admin/home/status/", STAFF, STAFF),
    ("/admin/search/?s=draft", STAFF, STAFF),
    ("/admin/jsi18n/", STAFF, NOBODY),
    ("/admin/password_change/", STAFF, STAFF),
    ("/admin/password_change/done/", STAFF, NOBODY),
    ("/admin/autocomplete/?app_label=guides&model_name=stop&field_name=place", ROLES, NOBODY),
    ("/admin/r/{place_type}/{draft}/", ROLES, ROLES),
    ("/admin/game/", RESEARCHERS, RESEARCHERS),
    ("/admin/no/such/page/", NOBODY, NOBODY),
    ("/admin/auth/user/{user}/password/", ADMINISTRATOR, ADMINISTRATOR),
    # Curating
    ("/admin/home/remove-demo/", CURATORS, CURATORS),
    ("/admin/home/review/lists/", CURATORS, CURATORS),
    ("/admin/home/review/places/", REVIEWERS, REVIEWERS),
    ("/admin/home/review/tracks/", REVIEWERS, REVIEWERS),
    ("/admin/home/live/", CURATORS, CURATORS),
    ("/admin/home/live/facts/", CURATORS, CURATORS),
    ("/admin/home/live/pictures/", CURATORS, CURATORS),
    ("/admin/home/live/searches/{search}/", CURATORS, CURATORS),
    ("/admin/home/live/picks/{pick}/", CURATORS, CURATORS),
    ("/admin/home/live/errands/{search}/", ROLES, ROLES),
    ("/admin/home/live/places/{place}/", ROLES, ROLES),
    ("/admin/home/live/places/{place}/search/", CURATORS, CURATORS),
    ("/admin/home/live/places/{place}/neighbourhood/", NOBODY, CURATORS),
    ("/admin/home/live/places/{place}/recordings/", NOBODY, CURATORS),
    ("/admin/home/live/places/{place}/tracks/", NOBODY, CURATORS),
    ("/admin/guides/walk/dismiss/", NOBODY, CURATORS),
    ("/admin/catalog/place/map/", ROLES, ROLES),
    ("/admin/catalog/place/{place}/music/curated/", ROLES, ROLES),
    ("/admin/catalog/place/{place}/graph/", ROLES, ROLES),
    ("/admin/catalog/place/{place}/approval/", NOBODY, CURATORS),
    ("/admin/knowledge/rejectedtie/reject/{place}/", NOBODY, CURATORS),
    ("/admin/knowledge/rejectedtie/restore/{place}/", NOBODY, CURATORS),
    ("/admin/catalog/place/import/", CURATORS, CURATORS),
    ("/admin/catalog/place/export/", ROLES, ROLES),
    ("/admin/catalog/place/export/xlsx/", ROLES, ROLES),
    ("/admin/catalog/track/{track}/waveform/", ROLES, ROLES),
    ("/admin/catalog/track/{track}/patterns/", ROLES, ROLES),
    ("/admin/catalog/track/import/", CURATORS, CURATORS),
    ("/admin/catalog/track/export/", ROLES, ROLES),
    ("/admin/catalog/track/export/xlsx/", ROLES, ROLES),
    ("/admin/catalog/musician/import/", CURATORS, CURATORS),
    ("/admin/catalog/musician/export/", ROLES, ROLES),
    ("/admin/catalog/musician/export/xlsx/", ROLES, ROLES),
    ("/admin/curation/edit/{edit}/revert/", NOBODY, CURATORS),
    ("/admin/curation/edit/{imported}/undo/", NOBODY, CURATORS),
    ("/admin/game/block/import/", CURATORS, CURATORS),
    ("/admin/game/block/export/", RESEARCHERS, RESEARCHERS),
    ("/admin/game/synonym/import/", CURATORS, CURATORS),
    ("/admin/game/synonym/export/", RESEARCHERS, RESEARCHERS),
    ("/admin/knowledge/addedfact/import/", CURATORS, CURATORS),
    ("/admin/tagging/judgement/import/", CURATORS, CURATORS),
    ("/admin/tagging/modelversion/run/", NOBODY, CURATORS),
    ("/admin/tagging/modelversion/{version}/promote/", NOBODY, CURATORS),
    ("/admin/tagging/modelversion/{version}/compare/", NOBODY, CURATORS),
    ("/admin/guides/walk/places/?search=church", CURATORS, CURATORS),
    ("/admin/guides/walk/{walk}/export.m3u", RESEARCHERS, RESEARCHERS),
    ("/admin/guides/bundle/{bundle}/download/", RESEARCHERS, RESEARCHERS),
    # Research
    ("/admin/evaluation/study/{study}/open/", NOBODY, RESEARCHERS),
    ("/admin/evaluation/study/{study}/close/", NOBODY, RESEARCHERS),
    ("/admin/evaluation/study/{study}/preview/", NOBODY, RESEARCHERS),
    ("/admin/evaluation/study/{study}/adopt/", NOBODY, CURATORS),
    ("/admin/evaluation/study/{study}/report/", RESEARCHERS, NOBODY),
    ("/admin/evaluation/study/{study}/print/", RESEARCHERS, NOBODY),
    ("/admin/evaluation/study/{study}/data/", RESEARCHERS, NOBODY),
]
