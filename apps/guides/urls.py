from django.urls import path

from apps.guides import views

urlpatterns = [
    path("introductions/<int:introduction_id>/", views.introduction, name="introduction"),
]
