from django.urls import path

from apps.tagging.views import survey

urlpatterns = [
    path("", survey, name="survey"),
    path("places/", survey, {"kind": "place"}, name="survey-place"),
    path("tracks/", survey, {"kind": "track"}, name="survey-track"),
]
