from django.contrib import admin
from django.urls import include, path

from placemusic.monitoring.views import healthz, metrics

admin.autodiscover()
admin.site.index_title = "Home"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("admin/home/", include("apps.curation.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include("apps.api.urls")),
    path("play/", include("apps.game.urls")),
    path("study/", include("apps.evaluation.urls")),
    path("tag/", include("apps.tagging.survey.urls")),
    path("tracks/", include("apps.recommendations.similarity.urls")),
    path("", include("apps.catalog.urls")),
    path("", include("apps.visitors.urls")),
]
