from collections.abc import Callable

from django.contrib import admin
from django.http import HttpResponse
from django.urls import path

from apps.sources import views

PAGES: list[tuple[str, Callable[..., HttpResponse], str]] = [
    ("", views.search, "live-search"),
    ("facts/", views.facts, "live-facts"),
    ("pictures/", views.pictures, "live-pictures"),
    ("searches/<int:fetch_id>/", views.candidates, "live-candidates"),
    ("picks/<int:fetch_id>/", views.picked, "live-picked"),
    ("errands/<int:fetch_id>/", views.status, "live-status"),
    ("places/<int:place_id>/", views.place_page, "live-place"),
    ("places/<int:place_id>/search/", views.search, "live-search"),
    ("places/<int:place_id>/neighbourhood/", views.fetch_neighbourhood, "live-neighbourhood"),
    ("places/<int:place_id>/recordings/", views.find_recordings, "live-recordings"),
    ("places/<int:place_id>/tracks/", views.import_recordings, "live-tracks"),
]

urlpatterns = [path(route, admin.site.admin_view(view), name=name) for route, view, name in PAGES]
