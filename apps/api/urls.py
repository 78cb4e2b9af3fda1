from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView
from rest_framework.routers import DefaultRouter

from apps.api import views

router = DefaultRouter()
router.include_format_suffixes = False
router.register("places", views.PlaceViewSet)
router.register("tracks", views.TrackViewSet)

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerView.as_view(), name="api-docs"),
    *router.urls,
]
