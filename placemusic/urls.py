from django.contrib import admin
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

admin.autodiscover()
admin.site.index_title = "Home"


def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", content_type="text/plain")


urlpatterns = [
    path("healthz", healthz),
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
