"""Merging places. Where they disagree, the decision that plays and shows less holds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

from django.db import transaction
from django.utils.text import Truncator, get_text_list

from apps.catalog.models import Place, PlaceAlias, Track
from apps.catalog.policies import MusicPolicy, Sensitivity
from apps.core.exceptions import ExpectedError
from apps.core.transactions import CATALOGUE, lock_rows, locked
from apps.curation.history.recorder import merging
from apps.curation.history.snapshots import editable_fields
from apps.curation.merges.relations import repoint
from apps.guides.models import Stop
from apps.knowledge.models import Link
from apps.recommendations.feedback import recount
from apps.recommendations.models import Feedback, Listing, Ranking, Rule
from apps.recommendations.scopes import Scope
from apps.recommendations.signals import lists_changed
from apps.tagging.decisions import decide, verdicts_on
from apps.tagging.models import Tag

# `repoint` moves every table's rows, and where only one may stay, that is the survivor's. Each
# table with such a constraint is named here, as a test checks: it may need more care than that.
SURVIVORS_ROW_STAYS = {
    "curation.Question",
    "evaluation.Study_places",
    "guides.Introduction",
    "imports.ImportedPicture",
    "knowledge.AddedFact",
    "knowledge.RejectedTie",
    "tagging.Judgement",
    "tagging.Prediction",
    "tagging.SensitivityCheck",
}
SETTLED_HERE = {
    "knowledge.Link",
    "recommendations.Feedback",
    "recommendations.Listing",
    "recommendations.Ranking",
    "tagging.Decision",
}


@locked(CATALOGUE)
def merge_places(survivor: Place, others: Sequence[Place], author: Any) -> list[str]:
    """Give the survivor all that the others have, and delete them. Say what they disagreed on."""
    survivor, *others = places = _locked([survivor, *others])
    with merging(survivor, others, author):
        PlaceAlias.objects.bulk_create(PlaceAlias.of(other, survivor) for other in others)
        settled = _settle(places)
        for other in others:
            _absorb(survivor, other)
        _join_stops(survivor)
        survivor.save()
    lists_changed.send(Listing, place_ids=[survivor.pk])
    return settled


def disagreements(survivor: Place, others: Sequence[Place]) -> list[str]:
    """Say what the merge would settle, and change nothing."""
    with locked(CATALOGUE):
        settled = _settle(_locked([survivor, *others]))
        transaction.set_rollback(True)
    return settled


def _locked(places: Sequence[Place]) -> list[Place]:
    stored = (
        Place.objects.select_for_update().order_by("pk").in_bulk([place.pk for place in places])
    )
    if len(stored) < len(places):
        raise ExpectedError("One of the places has been merged or deleted meanwhile.")
    return [stored[place.pk] for place in places]


def _settle(places: Sequence[Place]) -> list[str]:
    """The survivor is the first. Approval goes by each place's own policy, so it comes first."""
    steps = _settle_approval, _settle_care, _settle_tags, _settle_shared_bans, _settle_rules
    return [line for step in steps for line in step(places)]


def _absorb(survivor: Place, other: Place) -> None:
    for link in other.links.exclude(decision__in=["", Link.NONE]):
        # A curator's choice outranks a match by name.
        survivor.links.filter(subject=link.subject, decision__in=["", Link.NONE]).delete()
    survivor.links.filter(
        decision="", subject__in=other.links.filter(decision=Link.NONE).values("subject")
    ).delete()
    _join_feedback(survivor, other)
    Ranking.objects.filter(place=other).delete()
    repoint(other, survivor)

    if survivor.year is None:
        survivor.year_precision = other.year_precision
        survivor.mark_edited({"year_precision"}.intersection(other.edited))
    # An empty policy follows the sensitivity, and an empty precision is exact: no gaps to fill.
    for name in editable_fields(Place).keys() - {"sensitivity", "music_policy", "year_precision"}:
        if getattr(survivor, name) in (None, "") and getattr(other, name) not in (None, ""):
            setattr(survivor, name, getattr(other, name))
            survivor.mark_edited({name}.intersection(other.edited))
    survivor.is_demo &= other.is_demo
    other.delete()


def _strictest_policy(places: Sequence[Place]) -> MusicPolicy:
    return MusicPolicy(
        max((place.policy_in_force for place in places), key=MusicPolicy.values.index)
    )


def _settle_care(places: Sequence[Place]) -> Iterator[str]:
    """Whatever one of them was spared, the survivor is. No import or model undoes that."""
    survivor, policy = places[0], _strictest_policy(places)
    policies = {place.policy_in_force for place in places}
    levels = {place.sensitivity_in_force for place in places}
    level = Sensitivity(max(levels, key=Sensitivity.values.index))
    is_policy_decided = any(place.music_policy == policy for place in places)
    if len(levels) > 1 or any(place.sensitivity for place in places):
        survivor.sensitivity = level
        survivor.mark_edited(["sensitivity"])
    if is_policy_decided or survivor.music_policy or len(policies) > 1:
        survivor.music_policy = policy
        survivor.mark_edited(["music_policy"])
    if len(levels) > 1:
        yield f"Its sensitivity is “{level.label}”, the highest that one of them had."
    if len(policies) > 1:
        yield f"Its music policy is “{policy.label}”, the strictest that one of them had."
    if len({place.is_published for place in places}) > 1:
        survivor.is_published = False
        survivor.mark_edited(["is_published"])
        yield "It is a draft, as one of them was. Its page and signs work once you publish it."


def _settle_approval(places: Sequence[Place]) -> Iterator[str]:
    """One approved list stays: the survivor's, if it has one that was approved as strictly."""
    survivor, listings = places[0], Listing.objects.filter(place__in=places)
    by_place = listings.exclude(approved=None).in_bulk()
    approved = [by_place[place.pk] for place in places if place.pk in by_place]
    policy = _strictest_policy(places)
    is_strict = policy == MusicPolicy.APPROVED_ONLY
    fitting = [one for one in approved if not is_strict or one.place.policy_in_force == policy]
    if approved and not fitting:
        yield "Its list needs approving again: only approved music may play there now."
    elif len({tuple(one.served_ids) for one in approved}) > 1:
        yield f"Its approved list is that of {_named(fitting[0].place)}."
    if not approved:
        listings.exclude(place=survivor).delete()
        return

    listings.delete()
    for kept in fitting[:1]:
        playable = Track.objects.filter(pk__in=kept.served_ids)
        if is_strict and any(p.policy_in_force == MusicPolicy.INSTRUMENTAL for p in places):
            if playable.instrumental().count() < playable.count():
                yield "Its approved list loses what is not instrumental, as one of them asked."
            playable = playable.instrumental()
        track_ids = set(playable.values_list("pk", flat=True))
        kept.approved = [entry for entry in kept.approved or () if entry[0] in track_ids]
        kept.place = survivor
        kept.save(force_insert=True)
        kept.tracks.set(track_ids)


def _settle_tags(places: Sequence[Place]) -> Iterator[str]:
    """A no outranks a yes, unless that would leave no tag at all."""
    if not (verdicts := [said for place in places if (said := verdicts_on(place))]):
        return
    yes = {pk for said in verdicts for pk in said if said[pk]}
    no = {pk for said in verdicts for pk in said if not said[pk]}
    accepted = yes - no or next((ids for v in verdicts if (ids := set(filter(v.get, v)))), set())
    decide(places[0], accepted, no - accepted)
    if len(verdicts) > 1 or any("tags" in place.edited for place in places):
        places[0].mark_edited(["tags"])
    if dropped := [str(tag) for tag in Tag.objects.filter(pk__in=yes - accepted)]:
        yield f"It is not tagged {get_text_list(dropped)}, to which one of them had a no."


def _settle_rules(places: Sequence[Place]) -> Iterator[str]:
    """Keep one of each rule, and no pin of what is banned."""
    kept: dict[object, Rule] = {}
    rules = Rule.objects.filter(place__in=places).select_related(*Rule.TARGETS)
    for rule in rules.order_by("kind", "-note", "position", "pk"):  # Bans first.
        if (first := kept.setdefault(rule.target, rule)) is not rule:
            if first.kind != rule.kind:
                yield f"“{rule.target}” is banned there, and no longer pinned."
            rule.delete()


def _settle_shared_bans(places: Sequence[Place]) -> Iterator[str]:
    """A ban that held at one of them for its kind, city or country becomes the survivor's own."""
    survivor = places[0]
    bans = Rule.objects.filter(kind=Rule.Kind.BAN).select_related(*Rule.TARGETS)
    filled = {
        name: next(filter(None, map(attrgetter(name), places)), "") for name in Scope._fields[1:]
    }
    banned = {ban.target for ban in bans.filter(place__in=places)}
    banned |= {ban.target for ban in bans.throughout(Scope.of(None, **filled))}
    for ban in (ban for place in places for ban in bans.holding_at(place)):
        if ban.target not in banned:
            banned.add(ban.target)
            yield f"“{ban.target}” is banned {ban.where}, and so stays banned at this place."
            ban.pk, ban.place, ban.place_kind, ban.city, ban.country = None, survivor, "", "", ""
            ban.save()


def _join_feedback(survivor: Place, other: Place) -> None:
    lock_rows(Feedback.objects.filter(place__in=[survivor, other]))
    for theirs in other.feedback.filter(track__in=survivor.feedback.values("track")):
        ours = Feedback.objects.get(place=survivor, track=theirs.track_id)
        repoint(theirs, ours)  # A listener who answered at both counts once.
        theirs.delete()
        recount(ours)


def _join_stops(survivor: Place) -> None:
    """A walk that went from one of them straight to another stops once, for the longer visit."""
    stops = Stop.objects.filter(walk__in=survivor.stops.values("walk")).order_by("walk", "position")
    for stop, following in pairwise(stops):
        if stop.walk_id == following.walk_id and stop.place_id == following.place_id == survivor.pk:
            following.visit_s = max(stop.visit_s, following.visit_s)
            following.save(update_fields=["visit_s"])
            stop.delete()


def _named(place: Place) -> str:
    return f"“{place}” (id {place.pk})"


def facts_of(place: Place) -> list[str]:
    """Return what helps a curator to tell it from a similar place."""
    position = place.latitude is not None and f"{place.latitude:.5f}, {place.longitude:.5f}"
    source_id = place.source_id and f"source id {place.source_id}"
    facts = (
        place.kind,
        place.whereabouts,
        position,
        source_id,
        Truncator(place.description).chars(120),
    )
    return [fact for fact in facts if fact]
