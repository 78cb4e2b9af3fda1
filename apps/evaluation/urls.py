from django.urls import path

from apps.evaluation import views

urlpatterns = [
    path("<slug:slug>/", views.study, name="study"),
    path("<slug:slug>/step/<int:step_id>/", views.study, name="study-step"),
    path("<slug:slug>/resume/", views.resume, name="study-resume"),
    path("<slug:slug>/withdraw/", views.withdraw, name="study-withdraw"),
    path("<slug:slug>/leave/", views.leave, name="study-leave"),
    path("<slug:slug>/audio/<int:step_id>/<int:position>/", views.audio, name="study-audio"),
    path("<slug:slug>/game/", views.game, name="study-game"),
]
