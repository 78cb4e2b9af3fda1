from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from apps.api.views import bundles, feedback, lists, music, nearby, places, plays, tracks, walks

urlpatterns = [
    path("nearby/", nearby.Nearby.as_view(), name="api-nearby"),
    path("places/", places.PlaceList.as_view(), name="api-places"),
    path("places/<int:id>/", places.PlaceDetail.as_view(), name="api-place"),
    path("places/<int:id>/recommendations/", music.Recommendations.as_view(), name="api-music"),
    path("match/", music.Match.as_view(), name="api-match"),
    path("tracks/", tracks.TrackList.as_view(), name="api-tracks"),
    path("tracks/<int:id>/", tracks.TrackDetail.as_view(), name="api-track"),
    path("tracks/<int:id>/similar/", music.SimilarTracks.as_view(), name="api-similar"),
    path("tracks/<int:id>/places/", music.PlacesForTrack.as_view(), name="api-suited"),
    path("musicians/", lists.MusicianList.as_view(), name="api-musicians"),
    path("musicians/<int:id>/", lists.MusicianDetail.as_view(), name="api-musician"),
    path("tags/", lists.TagList.as_view(), name="api-tags"),
    path("genres/", lists.GenreList.as_view(), name="api-genres"),
    path("feedback/", feedback.Feedback.as_view(), name="api-feedback"),
    path("plays/", plays.Plays.as_view(), name="api-plays"),
    path("walks/", walks.WalkList.as_view()),
    path("walks/playlist/", walks.AdHocPlaylist.as_view()),
    path("walks/<int:id>/", walks.WalkDetail.as_view(), name="walk-detail"),
    path("bundles/", bundles.BundleList.as_view()),
    path("bundles/<int:id>/", bundles.BundleDetail.as_view(), name="bundle-detail"),
    path("bundles/<int:id>/download/", bundles.BundleDownload.as_view()),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("", lists.Root.as_view(), name="api-root"),
]
