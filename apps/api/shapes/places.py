from collections.abc import Sequence
from typing import Annotated, Literal, Self

from django.db.models import prefetch_related_objects
from msgspec import Meta, Struct
from rest_framework.request import Request

from apps.api.shapes.common import Missing, Page, Tags, Url, origin_of
from apps.api.tag_words import Wording
from apps.catalog import models
from apps.catalog.policies import MusicPolicy, Sensitivity


class Picture(Struct):
    url: Url
    caption: str
    credit: Annotated[str, Meta(description="Show it beside the picture.")]


class Place(Struct):
    id: int
    name: str
    slug: str
    url: Annotated[Url, Meta(description="Its page for visitors.")]
    latitude: float | None
    longitude: float | None
    city: str
    country: Annotated[str, Meta(description="ISO 3166-1 alpha-2, or empty.")]
    year: int | None
    style: str
    kind: str
    description: str
    iri: str
    is_published: Annotated[bool, Meta(description="False only in the reply to a write.")]
    sensitivity: Annotated[Sensitivity, Meta(description="A curator's word, or else a machine's.")]
    music_policy: Annotated[MusicPolicy, Meta(description="The one in force.")]
    tags: Tags
    pictures: list[Picture]

    @classmethod
    def many(cls, places: Sequence[models.Place], request: Request) -> list[Self]:
        prefetch_related_objects(places, "pictures")
        tags = Wording(request).profiles("place", [place.pk for place in places])
        origin = origin_of(request)
        return [
            cls(
                id=place.pk,
                name=place.name,
                slug=place.slug,
                url=origin + place.get_absolute_url(),
                latitude=place.latitude,
                longitude=place.longitude,
                city=place.city,
                country=place.country,
                year=place.year,
                style=place.style,
                kind=place.kind,
                description=place.description,
                iri=place.iri,
                is_published=place.is_published,
                sensitivity=Sensitivity(place.sensitivity_in_force),
                music_policy=MusicPolicy(place.policy_in_force),
                tags=tags[place.pk],
                pictures=[
                    Picture(origin + picture.get_absolute_url(), picture.caption, picture.credit)
                    for picture in place.pictures.all()
                ],
            )
            for place in places
        ]


class PlacePage(Page):
    results: list[Place]


class Point(Struct):
    type: Literal["Point"]
    coordinates: Annotated[list[float], Meta(description="Longitude, then latitude.")]


class PlaceFeature(Struct):
    type: Literal["Feature"]
    id: int
    geometry: Point | None
    properties: Place

    @classmethod
    def of(cls, place: Place) -> Self:
        if place.latitude is None or place.longitude is None:
            return cls("Feature", place.id, None, place)
        return cls("Feature", place.id, Point("Point", [place.longitude, place.latitude]), place)


class PlaceFeaturePage(Page):
    type: Literal["FeatureCollection"]
    features: list[PlaceFeature]


class SuitedPlace(Place):
    score: float
    reasons: list[str]


class SuitedPlaces(Struct):
    results: list[SuitedPlace]
    missing: Missing
