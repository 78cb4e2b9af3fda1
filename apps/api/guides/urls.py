from django.urls import path

from apps.api.guides import bundles, walks

urlpatterns = [
    path("walks/", walks.WalkList.as_view()),
    path("walks/playlist/", walks.AdHocPlaylist.as_view()),
    path("walks/<int:id>/", walks.WalkDetail.as_view(), name="walk-detail"),
    path("bundles/", bundles.BundleList.as_view()),
    path("bundles/<int:id>/", bundles.BundleDetail.as_view(), name="bundle-detail"),
    path("bundles/<int:id>/download/", bundles.BundleDownload.as_view()),
]
