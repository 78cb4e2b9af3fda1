"""The admin's name, look and menu."""

from typing import Any

from django.templatetags.static import static
from django.urls import reverse_lazy


def _models(title: str, *entries: tuple[str, str, str], folded: bool = False) -> dict[str, Any]:
    """Return a menu section of (title, icon, "app.model"), each shown to those who may view it."""

    def item(title: str, icon: str, label: str) -> dict[str, Any]:
        app, model = label.split(".")
        return {
            "title": title,
            "icon": icon,
            "link": reverse_lazy(f"admin:{app}_{model}_changelist"),
            "permission": lambda request: any(
                request.user.has_perm(f"{app}.{action}_{model}") for action in ("view", "change")
            ),
        }

    # A folded section opens by itself on its own pages.
    return {"title": title, "collapsible": folded, "items": [item(*entry) for entry in entries]}


def _review(kind: str, icon: str) -> dict[str, Any]:
    needs = ["tagging.change_decision", f"catalog.view_{kind}"]
    return {
        "title": f"Review {kind}s",
        "icon": icon,
        "link": reverse_lazy(f"review-{kind}s"),
        "permission": lambda request: request.user.has_perms(needs),
    }


UNFOLD = {
    "SITE_TITLE": "placemusic",
    "SITE_HEADER": "placemusic",
    "SITE_SYMBOL": "music_note",
    "SITE_URL": "/",
    "DASHBOARD_CALLBACK": "apps.curation.home.dashboard",
    "SCRIPTS": [
        lambda request: static("placemusic/players.js"),
        lambda request: static("core/forms.js"),
    ],
    "STYLES": [lambda request: static("placemusic/admin.css")],
    "SIDEBAR": {
        "navigation": [
            {
                "items": [
                    {"title": "Home", "icon": "home", "link": reverse_lazy("admin:index")},
                    {
                        "title": "Map",
                        "icon": "map",
                        "link": reverse_lazy("admin:catalog_place_map"),
                        "permission": lambda request: request.user.has_perm("catalog.view_place"),
                    },
                    {
                        "title": "Fetch facts",
                        "icon": "cloud_download",
                        "link": reverse_lazy("live-facts"),
                        "permission": lambda request: request.user.has_perms(
                            ["catalog.view_place", "knowledge.add_source"]
                        ),
                    },
                    {
                        "title": "Fetch pictures",
                        "icon": "add_photo_alternate",
                        "link": reverse_lazy("live-pictures"),
                        "permission": lambda request: request.user.has_perms(
                            ["catalog.view_place", "catalog.add_picture"]
                        ),
                    },
                    {
                        "title": "Find on Wikidata",
                        "icon": "travel_explore",
                        "link": reverse_lazy("live-search"),
                        # Its address is also the start of the other live pages'.
                        "active": lambda request: request.path == reverse_lazy("live-search"),
                        "permission": lambda request: request.user.has_perms(
                            ["catalog.add_place", "knowledge.add_source"]
                        ),
                    },
                    _review("track", "headphones"),
                    _review("place", "rule"),
                    {
                        "title": "Approve lists",
                        "icon": "playlist_add_check",
                        "link": reverse_lazy("review-lists"),
                        "permission": lambda request: request.user.has_perms(
                            ["recommendations.change_listing", "catalog.view_place"]
                        ),
                    },
                ]
            },
            _models(
                "Catalogue",
                ("Places", "location_on", "catalog.place"),
                ("Tracks", "music_note", "catalog.track"),
                ("Musicians", "artist", "catalog.musician"),
                ("Genres", "category", "catalog.genre"),
            ),
            _models(
                "Recommending",
                ("Approved lists", "verified", "recommendations.listing"),
                ("Pins and bans", "keep", "recommendations.rule"),
                ("Feedback", "thumbs_up_down", "recommendations.feedback"),
                ("Walks", "directions_walk", "guides.walk"),
                ("Offline bundles", "download_for_offline", "guides.bundle"),
                ("Similarity weights", "tune", "recommendations.categoryweights"),
            ),
            _models(
                "Tagging",
                ("Tags", "sell", "tagging.tag"),
                ("Judgements", "how_to_vote", "tagging.judgement"),
                ("Model versions", "model_training", "tagging.modelversion"),
            ),
            _models(
                "Knowledge",
                ("Sources", "database", "knowledge.source"),
                ("Links", "link", "knowledge.link"),
                ("Added facts", "add_link", "knowledge.addedfact"),
                ("Rejected facts", "link_off", "knowledge.rejectedfact"),
                ("Rejected ties", "person_off", "knowledge.rejectedtie"),
                ("Eras", "history_edu", "knowledge.era"),
                ("Weights", "tune", "knowledge.weighting"),
                folded=True,
            ),
            _models(
                "Game",
                ("Games", "sports_esports", "game.game"),
                ("Words", "match_word", "game.trackword"),
                ("Guesses", "chat", "game.guess"),
                ("Players", "face", "game.player"),
                ("Synonyms", "merge", "game.synonym"),
                ("Blocks", "block", "game.block"),
                ("Lobbies", "meeting_room", "game.lobby"),
                folded=True,
            ),
            _models(
                "Research",
                ("Studies", "science", "evaluation.study"),
                ("Participants", "groups", "evaluation.participant"),
                ("Offline reports", "analytics", "evaluation.offlinereport"),
                folded=True,
            ),
            _models(
                "Site",
                ("Site identity", "palette", "core.siteidentity"),
                ("Scans and plays", "bar_chart", "plays.dailycount"),
                ("API keys", "key", "api.apikey"),
                ("Jobs", "manufacturing", "jobs.job"),
                ("History", "history", "curation.edit"),
                ("Users", "person", "auth.user"),
                ("Groups", "group", "auth.group"),
            ),
        ],
    },
}
