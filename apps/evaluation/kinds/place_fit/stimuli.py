"""Choosing the places, and freezing what each method offers for them."""

from collections import defaultdict
from functools import cache
from random import Random
from typing import Any

from apps.catalog import local_names
from apps.catalog.models import Genre, Place
from apps.catalog.queries import genres_of
from apps.core import languages
from apps.core.exceptions import ExpectedError
from apps.evaluation.models import Stimulus, Study
from apps.evaluation.models.studies import MAX_STIMULI
from apps.evaluation.rankings import bring_up_to_date
from apps.evaluation.stimuli import Drawn, is_closed, playable_tracks, require_music, shuffled_ids
from apps.jobs.progress import Progress
from apps.knowledge.labels import city_name_at
from apps.recommendations.cards import cards_of
from apps.recommendations.models import Method
from apps.recommendations.options import RankingOptions
from apps.recommendations.policy import policy_of
from apps.recommendations.results import latest
from apps.recommendations.rules import Rules

MAX_PLACES_TRIED = 2000
MAX_GENRES = 30  # The commonest. Participants read through them all.
TRACKS_PER_GENRE = 100
TRACKS_OF_TOP_MUSICIAN = 20
KNOWLEDGE_DEPTH = 200  # Musicians who tie have their tracks mixed.
REASONS_NOTED = 5


class UnservedError(Exception):
    """A method has no track for a place, and says why."""


def draw(study: Study, random: Random, progress: Progress) -> Drawn:
    """Take only places that every method serves, so that all are judged on the same ones."""
    require_music()
    bring_up_to_date(progress)
    genres = _genres(random) if Method.GENRE in study.methods else []
    pool = list(cards_of([pk for genre in genres for pk in genre["track_ids"]]).values())
    # Most places have the same bans, and judging the tracks by a banned tag is slow.
    banned_by = cache(lambda bans: Rules(bans=bans).banned_among(pool))
    is_chosen = study.places.exists()
    places = (study.places if is_chosen else Place.objects).filter(is_published=True)
    wanted = study.size or (MAX_STIMULI if is_chosen else study.stimuli_wanted)

    drawn, reasons = Drawn(shared={"genres": genres}), []
    progress.begin("Asking each method", wanted)
    for place_id in shuffled_ids(places, random)[:MAX_PLACES_TRIED]:
        if len(drawn.stimuli) < wanted and (place := places.filter(pk=place_id).first()):
            try:
                if is_closed(policy := policy_of(place)):
                    raise UnservedError("It is silent, or plays only what a curator approves.")
                banned = banned_by(policy.rules.bans)
                if pool and len(banned) == len(pool):
                    raise UnservedError("Every track with a genre is banned here.")
                drawn.stimuli.append(_stimulus(place, study.methods, banned))
                progress.advance()
            except UnservedError as error:
                reasons.append(f"{place}: {error}")
    if not drawn.stimuli:
        if not reasons:
            raise ExpectedError("There is no published place to ask about: publish or add some.")
        raise ExpectedError(
            "No place has a track from every method. Leave a method out, or mend this. "
            + reasons[0]
        )
    drawn.stimuli.sort(key=lambda stimulus: stimulus.label)
    if reasons:
        drawn.notes = [f"Places left out, as a method has no track for them: {len(reasons):,}."]
        drawn.notes += reasons[:REASONS_NOTED]
    if drafts := study.places.filter(is_published=False).count():
        drawn.notes.append(f"Places left out, as they are not published: {drafts:,}.")
    return drawn


def _genres(random: Random) -> list[dict[str, Any]]:
    """Return each genre with a sample of its tracks, and the number that they stand for."""
    by_genre = defaultdict(list)
    for pk, genre in genres_of(playable_tracks(), "id"):
        by_genre[genre].append(pk)
    if not by_genre:
        raise ExpectedError(
            "No cleared track has a genre. Give some one, or leave that method out."
        )
    commonest = sorted(by_genre, key=lambda genre: -len(by_genre[genre]))[:MAX_GENRES]
    return [
        {
            "name": genre.name,
            "size": (size := len(by_genre[genre.pk])),
            "track_ids": random.sample(by_genre[genre.pk], min(size, TRACKS_PER_GENRE)),
        }
        for genre in Genre.objects.filter(pk__in=commonest)
    ]


def _stimulus(place: Place, methods: list[str], banned: set[int]) -> Stimulus:
    offers = {method: _offer(place, Method(method)) for method in methods if method != Method.GENRE}
    content = {
        "place_id": place.pk,
        "whereabouts": place.whereabouts,
        "description": place.description,
        "translations": _translations(place),
        "picture_ids": list(place.pictures.values_list("pk", flat=True)),
        "offers": offers,
        "banned": sorted(banned),
    }
    return Stimulus(label=place.name, content=content)


def _translations(place: Place) -> dict[str, dict[str, str]]:
    """Return, by language, the texts that participants read in place of its own."""
    own = {
        "heading": place.name,
        "whereabouts": place.whereabouts,
        "description": place.description,
    }
    translations = {}
    for code in languages.known():
        with languages.override(code):
            city = city_name_at(place.city, (place.latitude, place.longitude))
            whereabouts = local_names.whereabouts(city, place.country)
            local = [place.local_name, whereabouts, place.local_description]
        pairs = zip(own, local, strict=True)
        translations[code] = {field: text for field, text in pairs if text != own[field]}
    return translations


def _offer(place: Place, method: Method) -> list[int]:
    """Return the method's top track or, for `knowledge`, the tracks of its top musician."""
    limit = KNOWLEDGE_DEPTH if method == Method.KNOWLEDGE else 1
    answer = latest(place, method, limit=limit, options=RankingOptions(playable=True))
    if not answer.results:
        raise UnservedError(f"{method.label} has no track. {answer.missing}")
    top = answer.results[0]
    # A track has the score and the reasons of its best-related musician.
    theirs = [
        result.track.pk
        for result in answer.results[1:]
        if (result.score, result.why) == (top.score, top.why)
        and result.track.musicians.keys() & top.track.musicians.keys()
    ]
    return [top.track.pk, *theirs][:TRACKS_OF_TOP_MUSICIAN]
