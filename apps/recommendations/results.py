"""What the admin, the API, the visitors' pages and the command line all answer for a place."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, tee
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from apps.catalog.models import Place
from apps.core.batches import batches
from apps.recommendations import sentences
from apps.recommendations.cards import Card, cards_of
from apps.recommendations.models import Fit, Method, Ranking
from apps.recommendations.options import DEFAULT_OPTIONS, RankingOptions
from apps.recommendations.policy import Hold, Policy
from apps.recommendations.reasons import Entry, Kind, Reason
from apps.recommendations.rules import Rules, rules_for
from apps.search.results import search_by_sound
from apps.tagging.models import Tag

if TYPE_CHECKING:
    from apps.recommendations.methods import PlaceRanker

DEFAULT_LIMIT = 10
# Until the next refresh, the library may offer tracks that are gone. Only so many are passed over.
MAX_PASSED_OVER = 1000
NOTHING_APPROVED_IS_LEFT = (
    "Every approved track was banned, deleted, found not to be music or is against this place's "
    "music policy. Approve a new list."
)
NOTHING_APPROVED_IS_CLEARED = "No track on this place's approved list is cleared for playing."
NOTHING_APPROVED_IS_WANTED = "No track on this place's approved list meets these wishes."
NOT_UNDERSTOOD = "No word of the text was understood. Name a mood, a genre or an instrument."
CATALOGUE_CHANGED = "The catalogue has just changed. Ask again in a few minutes."

# Entries come as text, since reasons are read as tuples.
_LISTS = Place.objects.order_by().values_list(
    "pk",
    Cast("listing__approved", TextField()),
    Cast("ranking__entries", TextField()),
    Cast("ranking__withheld", TextField()),
    *("ranking__missing", "ranking__rules_stamp", "ranking__fit", "ranking__approved_fit"),
    *("listing__needs_review", "sensitivity", "suggested_sensitivity", "music_policy"),
)
_read_entries = msgspec.json.Decoder(list[Entry]).decode


class Recommendation(NamedTuple):
    track: Card
    score: float
    why: list[Reason]
    reasons: list[str]  # For anyone to read. `worded` makes them, once the list is settled.

    @property
    def remarks(self) -> list[str]:
        """For curators only."""
        return sentences.remarks(self.why)

    @property
    def is_pinned(self) -> bool:
        return (Kind.PIN,) in self.why

    @property
    def clashes(self) -> bool:
        return any(reason[0] == Kind.CLASH for reason in self.why)


@dataclass(frozen=True)
class TrackList:
    method: Method
    results: list[Recommendation]
    missing: str | None  # Why there are no results.
    fit: float | None = None  # Of `curated`'s list to the place's mood, from 0 to 1.
    is_approved: bool = field(default=False, compare=False)
    hold: Hold | None = None  # If the reason is that nothing may play there.

    @property
    def fit_level(self) -> Fit | None:
        return Fit.of(self.fit)


def recommend(
    place: Place,
    method: Method = Method.CURATED,
    *,
    limit: int = DEFAULT_LIMIT,
    options: RankingOptions = DEFAULT_OPTIONS,
) -> TrackList:
    """Give what may play there. By the default method, an approved list is all there is."""
    return lists_for([place.pk], method, limit, options)[0]


def latest(
    place: Place,
    method: Method = Method.CURATED,
    *,
    limit: int = DEFAULT_LIMIT,
    options: RankingOptions = DEFAULT_OPTIONS,
) -> TrackList:
    """Give what is proposed to a curator, whether or not it may play without an approval."""
    return lists_for([place.pk], method, limit, options, approved=False)[0]


def match(
    tags: Collection[Tag], *, limit: int = DEFAULT_LIMIT, options: RankingOptions = DEFAULT_OPTIONS
) -> TrackList:
    """Give the music for somewhere that is not in the catalogue, and feels like these tags."""
    from apps.recommendations.library import current_library
    from apps.recommendations.methods import ranker_for_tags

    return _compute(ranker_for_tags(current_library(), tags), Method.CURATED, limit, options)


def match_text(
    text: str, *, limit: int = DEFAULT_LIMIT, options: RankingOptions = DEFAULT_OPTIONS
) -> TrackList:
    """Give the music that sounds like a description, such as "calm piano"."""
    from apps.recommendations.text_ranker import TextRanker

    if not (described := search_by_sound(text)).qualities:
        return TrackList(Method.CURATED, [], NOT_UNDERSTOOD)
    found = _compute(TextRanker.of(described), Method.CURATED, limit, options)
    return replace(found, fit=None)  # There is no place's mood to fit.


def lists_for(
    place_ids: Sequence[int],
    method: Method,
    limit: int,
    options: RankingOptions,
    *,
    approved: bool = True,
) -> list[TrackList]:
    """Read the stored lists where they can answer, and compute the others now."""
    policies, found = _read(place_ids, method, limit, options, approved)
    if others := [pk for pk in policies if pk not in found]:
        from apps.recommendations.library import current_library  # Stored answers need no numpy.
        from apps.recommendations.methods import USE_KNOWLEDGE, rankers

        places = list(Place.objects.filter(pk__in=others).order_by())
        theirs = rankers(current_library(), places, with_graph=method in USE_KNOWLEDGE)
        for place, ranker in zip(places, theirs, strict=True):
            policy = policies[place.pk]
            among = policy.approved_ids if approved and policy.needs_approval else None
            found[place.pk] = _compute(ranker, method, limit, replace(options, among=among))
    return [found.get(pk) or TrackList(method, [], "This place was deleted.") for pk in place_ids]


def lasting_lists(
    place_ids: Sequence[int], limit: int, options: RankingOptions
) -> dict[int, TrackList]:
    """Return those default lists that hold all day, unless a place, track or list is changed.

    The others are computed, or are judged by tracks' tags, which any vote may change.
    """
    policies, found = _read(place_ids, Method.CURATED, limit, options, approved=True)

    def asks_about_tags(rules: Rules) -> bool:
        return any(kind == "tag" for kind, _ in [*rules.wide_bans, *rules.notes])

    return {pk: found[pk] for pk in found if not asks_about_tags(policies[pk].rules)}


def _read(
    place_ids: Sequence[int], method: Method, limit: int, options: RankingOptions, approved: bool
) -> tuple[dict[int, Policy], dict[int, TrackList]]:
    """Return each place's policy, and the answers that follow from it or from a stored list."""
    rules = dict(zip(place_ids, rules_for(place_ids), strict=True))
    policies, found, approvals, rankings, fits = {}, {}, {}, {}, {}
    for row in chain.from_iterable(_LISTS.filter(pk__in=ids) for ids in batches(rules)):
        pk, approval, entries, withheld, missing, stamp, fit, approved_fit = row[:8]
        needs_review, sensitivity, suggested, music_policy = row[8:]
        listed = _read_entries(approval) if approval else []
        approved_ids = {entry[0] for entry in listed} or None
        policies[pk] = policy = Policy(
            sensitivity, suggested, music_policy, rules[pk], approved_ids
        )
        if (hold := policy.hold) and (approved or hold == Hold.SILENCE):
            found[pk] = TrackList(method, [], hold.label, hold=hold)
        elif method != Method.CURATED:
            continue
        elif approved and listed:
            approvals[pk], fits[pk] = listed, approved_fit if needs_review else fit
        elif _follows(policy, stamp, withheld) and not options.need_own_ranking:
            ranked = _read_entries(entries)
            if limit <= len(ranked) or len(ranked) < Ranking.DEPTH:
                rankings[pk], fits[pk] = (ranked[:limit], missing), fit
    lists = [*approvals.values(), *(entries for entries, _ in rankings.values())]
    cards = cards_of([entry[0] for entries in lists for entry in entries])

    for pk, entries in approvals.items():
        left = _permitted(entries, cards, policies[pk], is_approved=True)
        found[pk] = _from_approved(left, rules[pk], limit, options, fits[pk])
    for pk, (entries, missing) in rankings.items():
        left = [r for r in _permitted(entries, cards, policies[pk]) if options.allow(r.track)]
        if len(left) == len(entries) and not any(result.clashes for result in left):
            found[pk] = TrackList(
                Method.CURATED, worded(left, rules[pk]), missing or None, fits[pk]
            )
    return policies, found


def _follows(policy: Policy, stamp: str | None, withheld: str) -> bool:
    """Was a ranking made under today's rules? Tracks that were banned since are taken out later."""
    banned_ids = policy.rules.banned_track_ids
    return stamp == policy.stamp and banned_ids.issuperset(msgspec.json.decode(withheld))


def _from_approved(
    left: list[Recommendation], rules: Rules, limit: int, options: RankingOptions, fit: float | None
) -> TrackList:
    """Options may shorten or reorder an approved list. They never add to it."""
    if wanted := [result for result in left if options.allow(result.track)]:
        if options.lean and options.genres:
            wanted.sort(key=lambda one: not (one.is_pinned or options.names_genre_of(one.track)))
        results = worded(wanted[:limit], rules, is_approved=True)
        return TrackList(Method.CURATED, results, None, fit, is_approved=True)
    if not left:
        return TrackList(Method.CURATED, [], NOTHING_APPROVED_IS_LEFT)
    if options.playable and not any(result.track.is_cleared for result in left):
        return TrackList(Method.CURATED, [], NOTHING_APPROVED_IS_CLEARED)
    return TrackList(Method.CURATED, [], NOTHING_APPROVED_IS_WANTED)


def _compute(
    ranker: "PlaceRanker", method: Method, limit: int, options: RankingOptions
) -> TrackList:
    results: list[Recommendation] = []
    offered, fit = 0, None
    ranked, opening = tee(ranker.ranked(method, options))
    if method == Method.CURATED:
        fit = ranker.curated(options).fit(entry[0] for entry in opening)
    for entries in batches(ranked, limit):
        left = _permitted(entries, cards_of([entry[0] for entry in entries]), ranker.policy)
        results += [result for result in left if options.allow(result.track)]
        offered += len(entries)
        if len(results) >= limit or offered > limit + MAX_PASSED_OVER:
            break
    if results:
        rules = ranker.rules if method == Method.CURATED else Rules()
        return TrackList(method, worded(results[:limit], rules), None, fit)
    return TrackList(
        method, [], CATALOGUE_CHANGED if offered else ranker.missing(method, options), fit
    )


def worded(
    results: Sequence[Recommendation], rules: Rules, *, is_approved: bool = False
) -> list[Recommendation]:
    """Put a list's reasons into words, with the musicians' names and pins' notes of this moment."""
    narrator = sentences.Narrator()
    notes = rules.notes_on([result.track for result in results]) if rules.notes else {}
    return [
        Recommendation(
            track,
            score,
            why,
            narrator.tell(why, track.musicians, notes.get(track.pk, ""))
            or (narrator.approval() if is_approved else []),
        )
        for track, score, why, _ in results
    ]


def _permitted(
    entries: Iterable[Entry], cards: dict[int, Card], policy: Policy, *, is_approved: bool = False
) -> list[Recommendation]:
    results = [
        Recommendation(cards[track_id], round(score, 6), why, [])
        for track_id, score, why in entries
        if track_id in cards
    ]
    if policy.is_restrained:
        results = [r for r in results if policy.admits(r.track, is_approved=is_approved)]
    banned = policy.rules.banned_among([result.track for result in results])
    return [result for result in results if result.track.pk not in banned] if banned else results
