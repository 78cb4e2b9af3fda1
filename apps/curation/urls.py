from django.contrib import admin
from django.urls import path

from apps.catalog.models import Place
from apps.curation import home
from apps.curation.embed_code import embed_code
from apps.curation.review.approval_views import review_lists
from apps.curation.review.views import review
from apps.guides.models import Walk

embed_view = admin.site.admin_view(embed_code)

urlpatterns = [
    path("embed/places/<int:item_id>/", embed_view, {"model": Place}, name="place-embed-code"),
    path("embed/walks/<int:item_id>/", embed_view, {"model": Walk}, name="walk-embed-code"),
    path("status/", admin.site.admin_view(home.status), name="home-status"),
    path("review/lists/", admin.site.admin_view(review_lists), name="review-lists"),
    path("review/places/", admin.site.admin_view(review), {"kind": "place"}, name="review-places"),
    path("review/tracks/", admin.site.admin_view(review), {"kind": "track"}, name="review-tracks"),
]
