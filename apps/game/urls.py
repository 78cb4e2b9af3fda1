from django.urls import path

from apps.game import views

urlpatterns = [
    path("", views.play, name="play"),
    path("in/<slug:slug>/", views.play, name="play"),
    path("enrol/", views.enrol, name="game-enrol"),
    path("clips/<int:game_id>/<int:serial>/", views.clip, name="game-clip"),
    path("leaderboard/", views.leaderboard, name="leaderboard"),
    path("in/<slug:slug>/leaderboard/", views.leaderboard, name="leaderboard"),
]
