from django.contrib import admin
from django.urls import include, path

from placemusic.monitoring.views import healthz, metrics
from placemusic.protection.shortcuts import view_on_site

admin.autodiscover()
admin.site.index_title = "Home"

urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("metrics", metrics, name="metrics"),
    path("admin/home/", include("apps.curation.urls")),
    path("admin/home/", include("apps.demo.urls")),
    path("admin/home/live/", include("apps.sources.urls")),
    path("admin/r/<path:content_type_id>/<path:object_id>/", admin.site.admin_view(view_on_site)),
    path("admin/", admin.site.urls),
    path("api/v1/", include("apps.api.urls")),
    path("play/", include("apps.game.urls")),
    path("study/", include("apps.evaluation.urls")),
    path("tag/", include("apps.tagging.urls")),
    path("tracks/", include("apps.search.urls")),
    path("", include("apps.catalog.urls")),
    path("", include("apps.guides.urls")),
    path("", include("apps.visitors.urls")),
]

handler400 = "apps.api.views.errors.bad_request"
handler404 = "apps.api.views.errors.page_not_found"
handler500 = "apps.api.views.errors.server_error"
