"""A walk's music, worked out from the catalogue as it is: so bans and rights apply at once.

All times are seconds on one clock, which starts when the walk does. All points are (latitude,
longitude), and longitudes count on past 180°, so that a map can draw them as they are.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache, partial

from django.utils import timezone, translation

from apps.catalog.models import Place
from apps.catalog.policies import Sensitivity
from apps.core.versioned_cache import versioned
from apps.guides.itineraries import Itinerary, itinerary_of
from apps.guides.models import Walk
from apps.guides.planning.allocation import Stage
from apps.guides.planning.lines import Point
from apps.guides.planning.sequence import Filling, sequence
from apps.recommendations.cards import Card
from apps.recommendations.options import DEFAULT_OPTIONS, RankingOptions
from apps.recommendations.policy import Hold, Policy
from apps.recommendations.results import Recommendation

NO_STOPS = "This walk has no published place to stop at, so it has no music."
PARTING_M = 200  # The next stop's music starts this far from a place of remembrance.
WALKS_KEPT = 50


@dataclass(frozen=True)
class Cue:
    """One track of a playlist. Its audio is always cleared."""

    track: Card
    score: float
    reasons: list[str]
    start_s: float
    play_s: float  # Its duration, or less if it must fade out to make way.


@dataclass(frozen=True)
class Part:
    """A way or a visit, with the tracks that start in it. The last may run on into the next."""

    start_s: float
    duration_s: float
    distance_m: float  # 0 for a visit.
    tracks: list[Cue]
    silence_s: float  # What is left over for lack of music.
    hush_s: float = 0  # From its start no track starts for so long, on purpose.

    @property
    def hush_m(self) -> float:
        return self.hush_s and self.distance_m * self.hush_s / self.duration_s


@dataclass(frozen=True)
class PlaylistStop:
    place: Place
    point: Point
    way: Part  # From the stop before, or from the start of the route. It may be empty.
    visit: Part
    hold: Hold | None
    missing: str | None  # Why the place has no music of its own.
    bars_onward: bool  # The way on has music that may not play here.


@dataclass(frozen=True)
class Playlist:
    stops: list[PlaylistStop]  # Never a draft.
    ending: Part  # From the last stop to the end of the route. It is empty with no route.
    line: list[Point]
    distance_m: float
    duration_s: float

    @property
    def parts(self) -> list[Part]:
        return [*(part for stop in self.stops for part in (stop.way, stop.visit)), self.ending]

    @property
    def tracks(self) -> list[Cue]:
        return [cue for part in self.parts for cue in part.tracks]

    @property
    def silence_s(self) -> float:
        return sum(part.silence_s for part in self.parts)

    @property
    def is_kept_silent(self) -> bool:
        return all(stop.hold and stop.place.is_solemn for stop in self.stops)

    @property
    def missing(self) -> str | None:
        """Why there is too little music, if there is."""
        if not self.stops:
            return NO_STOPS
        if not self.tracks and any(part.silence_s or part.hush_s for part in self.parts):
            causes = dict.fromkeys(stop.missing for stop in self.stops if stop.missing)
            return " ".join(["No track may play on this walk.", *causes])
        if not self.silence_s:
            return None
        silent, whole = (max(round(s / 60), 1) for s in (self.silence_s, self.duration_s))
        return f"There is too little music for this walk: {silent} of {whole} minutes are silent."


def playlist_for(walk: Walk, options: RankingOptions = DEFAULT_OPTIONS) -> Playlist:
    return playlist_along(public_itinerary(walk), options)


def kept_playlist_for(walk: Walk) -> Playlist:
    """A long walk's takes a second, so visitors share it until any of its inputs changes."""
    plan = repr([list(walk.stops.values_list("place", "visit_s")), walk.route, walk.speed_km_h])
    return _kept(walk, plan, translation.get_language(), timezone.localdate())()  # Licences end.


@versioned("places", "tracks", "track tags", "lists", "ranked tracks", maxsize=WALKS_KEPT)
def _kept(walk: Walk, *circumstances: Hashable) -> Callable[[], Playlist]:
    """The work is left to the caller, or one walk's would hold up the pages of all others."""
    return cache(partial(playlist_for, walk))


def public_itinerary(walk: Walk) -> Itinerary:
    return itinerary_of(walk.public_stops(), walk.route, walk.speed_km_h)


def playlist_along(itinerary: Itinerary, options: RankingOptions = DEFAULT_OPTIONS) -> Playlist:
    ways_m, ways_s = itinerary.ways_m, itinerary.ways_s
    if not itinerary.stops:
        silent = Part(0.0, ways_s[0], ways_m[0], [], ways_s[0])
        return Playlist([], silent, itinerary.line, itinerary.distance_m, itinerary.duration_s)

    from apps.guides.repertoire import Repertoire  # Here, to keep numpy out of start-up.

    # The ending is one more way, with the last place's music and no visit.
    place_ids = [stop.place.pk for stop in itinerary.stops + itinerary.stops[-1:]]
    visits_s = [*(float(stop.visit_s) for stop in itinerary.stops), 0.0]
    repertoire = Repertoire(place_ids, options)
    policies = [repertoire.policies[pk] for pk in place_ids]
    stages = [
        replace(stage, hush_s=_hush_s(stage, way_m, before, policy))
        for stage, way_m, before, policy in zip(
            repertoire.stages(place_ids, ways_s, visits_s),
            ways_m,
            [Policy(), *policies[:-2], Policy()],
            policies,
            strict=True,
        )
    ]

    parts, clock_s = [], 0.0
    for stage, way_m, (way, visit), place_id in zip(
        stages, ways_m, sequence(stages), place_ids, strict=True
    ):
        music = repertoire.at[place_id]
        parts += [
            Part(
                clock_s,
                stage.way_s,
                way_m,
                _cues(way, music),
                way.silence_s,
                min(stage.hush_s, stage.way_s),
            ),
            Part(
                clock_s + stage.way_s,
                stage.visit_s,
                0.0,
                _cues(visit, music),
                visit.silence_s,
                stage.visit_s if stage.hush_s > stage.way_s else 0.0,
            ),
        ]
        clock_s += stage.duration_s
    stops = [
        PlaylistStop(
            stop.place,
            point,
            way,
            visit,
            policy.hold,
            repertoire.missing[stop.place.pk],
            any(cue.track.pk in stage.barred for cue in onward.tracks),
        )
        for stop, point, way, visit, onward, policy, stage in zip(
            itinerary.stops,
            itinerary.points,
            parts[:-2:2],
            parts[1:-2:2],
            parts[2::2],
            policies[:-1],
            stages[:-1],
            strict=True,
        )
    ]
    return Playlist(stops, parts[-2], itinerary.line, itinerary.distance_m, itinerary.duration_s)


def _hush_s(stage: Stage, way_m: float, before: Policy, policy: Policy) -> float:
    """Where nothing may play, nothing plays on the way there or on the way on, either."""
    if policy.hold:
        return stage.duration_s
    if before.hold:
        return stage.way_s
    if before.sensitivity_in_force == Sensitivity.REMEMBRANCE:
        return stage.way_s * PARTING_M / max(way_m, PARTING_M)
    return 0.0


def _cues(filling: Filling, music: dict[int, Recommendation]) -> list[Cue]:
    return [
        Cue(result.track, result.score, result.reasons, slot.start_s, slot.play_s)
        for slot in filling.slots
        for result in [music[slot.track_id]]
    ]
