from django.urls import path

from apps.tagging.views import question, survey

urlpatterns = [
    path("", survey, name="survey"),
    path("places/", survey, {"kind": "place"}, name="survey-place"),
    path("tracks/", survey, {"kind": "track"}, name="survey-track"),
    path("places/<int:pk>/", question, {"kind": "place"}, name="survey-place-question"),
    path("tracks/<int:pk>/", question, {"kind": "track"}, name="survey-track-question"),
]
