from django.contrib import admin
from django.urls import path

from apps.curation import home
from apps.curation.review.approval_views import review_lists
from apps.curation.review.views import review

urlpatterns = [
    path("status/", admin.site.admin_view(home.status), name="home-status"),
    path("review/lists/", admin.site.admin_view(review_lists), name="review-lists"),
    path("review/places/", admin.site.admin_view(review), {"kind": "place"}, name="review-places"),
    path("review/tracks/", admin.site.admin_view(review), {"kind": "track"}, name="review-tracks"),
]
