from django.urls import path, re_path

from apps.plays.views import count
from apps.visitors.views import embeds, home, identity, places, signs, walks

urlpatterns = [
    path("", home.home, name="home"),
    re_path(r"^colours/(?P<digits>[0-9a-f]{6})\.css\Z", identity.colours, name="colours"),
    path("logo/<slug:checksum>/", identity.logo, name="logo"),
    path("service-worker.js", walks.service_worker, name="service-worker"),
    path("counts/", count, name="counts"),
    path("map/markers/", home.markers, name="markers"),
    path("map/near/", home.near, name="near"),
    path("places/<slug:slug>/", places.place_page, name="place"),
    path("places/<slug:slug>/sign/", signs.place_sign, name="place-sign"),
    path("places/<slug:slug>/embed/", embeds.place_player, name="place-embed"),
    path("places/<int:place_id>/feedback/", places.verdict, name="verdict"),
    path("walks/", walks.walk_list, name="walks"),
    path("walks/<slug:slug>/", walks.walk_page, name="walk"),
    path("walks/<int:walk_id>/offline/", walks.walk_copy, name="walk-copy"),
    path("walks/<slug:slug>/signs/", signs.walk_signs, name="walk-signs"),
    path("walks/<slug:slug>/embed/", embeds.walk_player, name="walk-embed"),
]
