from django.contrib import admin
from django.urls import path

from apps.curation import home
from apps.curation.reviewing.views import review

urlpatterns = [
    path("status/", admin.site.admin_view(home.status), name="home-status"),
    path("remove-demo/", admin.site.admin_view(home.remove_demo_view), name="remove-demo"),
    path("review/places/", admin.site.admin_view(review), {"kind": "place"}, name="review-places"),
    path("review/tracks/", admin.site.admin_view(review), {"kind": "track"}, name="review-tracks"),
]
# Uncommitted placeholders for the review queue's owner to delete.
urlpatterns += [path(f"tmp-{n}/", home.status, name=n) for n in ("review-tracks", "review-places")]
