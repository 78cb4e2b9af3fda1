from django.urls import path

from apps.visitors.views import home, places, signs, walks

urlpatterns = [
    path("", home.home, name="home"),
    path("map/markers/", home.markers, name="markers"),
    path("map/near/", home.near, name="near"),
    path("places/<slug:slug>/", places.place_page, name="place"),
    path("places/<slug:slug>/sign/", signs.place_sign, name="place-sign"),
    path("places/<int:place_id>/feedback/", places.verdict, name="verdict"),
    path("walks/", walks.walk_list, name="walks"),
    path("walks/<slug:slug>/", walks.walk_page, name="walk"),
    path("walks/<slug:slug>/signs/", signs.walk_signs, name="walk-signs"),
]
