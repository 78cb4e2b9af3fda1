from django.urls import path

from apps.search import views

urlpatterns = [
    path("", views.track_list, name="tracks"),
    path("<int:track_id>/", views.track_detail, name="track"),
]
