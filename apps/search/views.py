from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from apps.catalog.models import Track
from apps.core import vocabulary
from apps.core.identity import requires
from apps.core.names import tidy
from apps.game.categories import Category
from apps.game.glossary import load_glossary
from apps.game.models import TrackWord
from apps.search.models import Measure
from apps.search.results import search, search_beside_names, similar_tracks, tracks_in_order

PAGE_SIZE = 20
WORDS_SHOWN = 8  # In each category.


@requires("has_song_search")
@require_safe
def track_list(request: HttpRequest) -> HttpResponse:
    text = tidy(request.GET.get("search", ""))
    found = search(text)
    heard_ids, qualities = (
        search_beside_names(text, names_fit=bool(found.track_ids)) if text else ([], [])
    )
    fitting = list(dict.fromkeys([*found.track_ids, *heard_ids]))
    track_ids = fitting if text else Track.objects.values_list("pk", flat=True)
    page: Page[Any] = Paginator(track_ids, PAGE_SIZE).get_page(request.GET.get("page"))
    tracks = tracks_in_order(list(page))
    labels, heard = _labels_among(tracks, found.words), set(heard_ids)
    context = {
        "text": text,
        "page": page,
        "qualities": list(map(vocabulary.sound, qualities)),
        "results": [(track, labels[track.pk], track.pk in heard) for track in tracks],
        "is_empty": not tracks and not Track.objects.exists(),
    }
    return render(request, "search/tracks.html", context)


@requires("has_song_search")
@require_safe
def track_detail(request: HttpRequest, track_id: int) -> HttpResponse:
    track = get_object_or_404(Track.objects.with_credits(), pk=track_id)
    measure = Measure.PAPER if request.GET.get("measure") == Measure.PAPER else Measure.BLENDED
    context = {
        "track": track,
        "words": _commonest_labels(track),
        "measures": list(Measure),
        "answer": similar_tracks(track, measure),
    }
    return render(request, "search/track.html", context)


def _labels_among(tracks: Sequence[Track], wanted: set[tuple[str, str]]) -> dict[int, list[str]]:
    """Return, by track id, its words that a search named."""
    labels: dict[int, list[str]] = defaultdict(list)
    if wanted:
        for word in _shown(TrackWord.objects.filter(track__in=tracks)):
            if (word.category, word.key) in wanted and word.label not in labels[word.track_id]:
                labels[word.track_id].append(word.label)
    return labels


def _commonest_labels(track: Track) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {category: [] for category in Category}
    for word in _shown(track.words.all()):
        labels[word.category].append(word.label)
    return {category: found[:WORDS_SHOWN] for category, found in labels.items() if found}


def _shown(words: QuerySet[TrackWord]) -> Iterator[TrackWord]:
    """Yield the commonest first. A new block holds here even before its tracks are recounted."""
    if ordered := list(words.order_by("-count", "key")):
        glossary = load_glossary()
        yield from (word for word in ordered if glossary.read(word.label))
