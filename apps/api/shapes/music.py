"""Ranked tracks."""

from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct, defstruct

from apps.api.shapes.common import Attribution, AudioUrl, Gain, Missing, Url, Voice
from apps.catalog.models import Track
from apps.game.categories import Category
from apps.recommendations import nearby
from apps.recommendations import results as answers
from apps.recommendations.cards import Card
from apps.recommendations.models import Fit, Method
from apps.search import results as similar
from apps.search.models import Measure

Fraction = Annotated[float, Meta(ge=0, le=1)]
ListFit = Annotated[
    Fraction | None,
    Meta(description="How much of the mood `curated`'s first tracks have. Null if it has no tags."),
]


class ListedTrack(Struct):
    """What an app needs to play a track. Each kind of list adds its own members."""

    track_id: int
    title: str
    musicians: list[str]
    genre: str | None
    voice: Voice
    duration_s: float
    gain_db: Gain
    audio_url: AudioUrl
    attribution: Attribution

    @classmethod
    def of(cls, track: Card | Track, origin: str, *more: Any) -> Self:
        return cls(
            track.pk,
            track.title,
            track.musician_names,
            str(track.genre) if track.genre else None,
            track.voice_in_force,
            track.duration_s,
            track.gain_db,
            (path := track.public_audio_path) and origin + path,
            track.full_attribution,
            *more,
        )


class Recommendation(ListedTrack):
    score: Annotated[float, Meta(description="Keep the order of the list: do not sort by this.")]
    reasons: list[str]

    @classmethod
    def many(cls, answer: answers.TrackList, origin: str) -> list[Self]:
        return [cls.of(one.track, origin, one.score, one.reasons) for one in answer.results]


class Answer(Struct):
    method: Method
    results: list[Recommendation]
    missing: Missing
    fit: ListFit
    fit_level: Fit | None

    @classmethod
    def of(cls, answer: answers.TrackList, origin: str) -> Self:
        results = Recommendation.many(answer, origin)
        return cls(answer.method, results, answer.missing, answer.fit, answer.fit_level)


class NearPlace(Struct):
    id: int
    name: str
    slug: str
    url: Annotated[Url, Meta(description="Its page for visitors.")]
    city: str
    latitude: float
    longitude: float
    distance_m: float
    recommendations: list[Recommendation]
    missing: Annotated[str | None, Meta(description="Why there are no recommendations.")]
    fit: ListFit
    fit_level: Fit | None

    @classmethod
    def of(cls, place: nearby.NearPlace, origin: str) -> Self:
        return cls(
            id=place.pk,
            name=place.name,
            slug=(slug := place.slug),
            url=f"{origin}/places/{slug}/",
            city=place.city,
            latitude=place.latitude,
            longitude=place.longitude,
            distance_m=round(place.distance_m, 1),
            recommendations=Recommendation.many(place.answer, origin),
            missing=place.answer.missing,
            fit=place.answer.fit,
            fit_level=place.answer.fit_level,
        )


class Nearby(Struct):
    method: Method
    results: list[NearPlace]
    missing: Missing


Categories: Any = defstruct(
    "Categories",
    [(category.value, Fraction | None) for category in Category],
    namespace={"__doc__": "By category of words: null unless both tracks have some in it."},
)


class SimilarTrack(ListedTrack):
    similarity: Annotated[Fraction, Meta(description="The total.")]
    basis: Literal["words", "audio", "both"]
    categories: Categories
    words: Fraction | None
    audio: Fraction | None
    words_share: Annotated[Fraction, Meta(description="How much of the total `words` decides.")]


class SimilarTracks(Struct):
    measure: Measure
    results: list[SimilarTrack]
    missing: Missing

    @classmethod
    def of(cls, answer: similar.SimilarTracks, origin: str) -> Self:
        results = []
        for result in answer.results:
            found = result.similarity
            categories = Categories(*(_rounded(found.categories.get(one)) for one in Category))
            parts = map(_rounded, (found.words, found.audio, found.words_share))
            figures = _rounded(found.total), found.basis, categories, *parts
            results.append(SimilarTrack.of(result.track, origin, *figures))
        return cls(answer.measure, results, answer.missing)


def _rounded(fraction: float | None) -> float | None:
    return None if fraction is None else round(float(fraction), 6)
