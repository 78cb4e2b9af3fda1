from django.urls import path

from apps.catalog import views

urlpatterns = [
    path("audio/<int:track_id>/", views.audio, name="audio"),
    path("audio/<int:track_id>/download/", views.download, name="download"),
    path("audio/<int:track_id>/cover/", views.cover, name="cover"),
    path("pictures/<int:picture_id>/", views.picture, name="picture"),
]
