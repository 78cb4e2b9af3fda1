from typing import Annotated

from msgspec import Meta, Struct
from rest_framework.request import Request

Url = Annotated[str, Meta(extra_json_schema={"format": "uri"})]
Tags = Annotated[list[str], Meta(description="By the best evidence, in the Accept-Language.")]
Missing = Annotated[str | None, Meta(description="Why there are no results.")]
AudioUrl = Annotated[Url | None, Meta(description="Null unless cleared. It needs no key.")]
Attribution = Annotated[str, Meta(description="Show it wherever you play the track.")]
Voice = Annotated[str | None, Meta(description="`voice`, `instrumental`, or null if not known.")]
Gain = Annotated[float | None, Meta(description="Evens out loudness. Null until analysed.")]


class Page(Struct):
    count: int
    next: Url | None
    previous: Url | None


def origin_of(request: Request) -> str:
    """Return "https://music.example.org", to put before a path."""
    return request.build_absolute_uri("/")[:-1]
