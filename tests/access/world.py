"""An object of every kind, and someone of every role. Each text is `MARKUP`."""

import io

from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.test import Client
from django.utils import timezone

from apps.api.models import ApiKey
from apps.catalog.models import Genre, Musician, Picture, Place
from apps.core.models import SiteIdentity
from apps.core.storage import media
from apps.curation.models import Edit
from apps.evaluation import enrolment, lifecycle, steps
from apps.evaluation.models import Hearing, OfflineReport, Study
from apps.game import players
from apps.game.engine.state import Deal, encode
from apps.game.models import Block, Game, Lobby, Synonym, TrackWord
from apps.guides.models import Bundle
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.knowledge.models import AddedFact, RejectedFact, RejectedTie, Source, Weighting
from apps.plays.models import DailyCount
from apps.recommendations import feedback, jobs, listings
from apps.recommendations.models import Rule
from apps.search.models import CategoryWeights
from apps.sources.models import Fetch
from apps.tagging.models import ModelVersion, Tag
from tests.access import rules
from tests.factories import judge, make_place, make_track, run_jobs
from tests.game import factories as games
from tests.guides.factories import make_introduction, make_walk

MARKUP = "\"'><zz>"
SECRET = "Draft"  # The name of everything that is not published.


def build():
    """Return a client for each kind of caller, and the ids that the rules' addresses name."""
    objects = _catalogue()
    place, track, musician = (objects[name] for name in ("place", "track", "musician"))
    objects |= _walks(place, objects["draft"]) | _game(track) | _records(place, track, musician)
    run_jobs(jobs.rank)
    listings.approve(place, None)
    objects |= _studies(key := enrolment.new_key())

    clients = {who: Client() for who in sorted(rules.ANYONE)}
    for who in rules.STAFF:
        clients[who].user = user = User.objects.create(username=who, is_staff=True)
        user.groups.set(Group.objects.filter(name__iexact=who))
        clients[who].force_login(user)
    for who in rules.KEYS:
        _, api_key = ApiKey.objects.create_key(
            name=MARKUP,
            can_read=who == "read key",
            can_give_feedback=who == "feedback key",
            can_write=who == "write key",
        )
        clients[who].defaults["HTTP_AUTHORIZATION"] = f"Api-Key {api_key}"
    clients["guest"].cookies["participant"] = key
    session = clients["guest"].session
    session[players.SESSION_KEY] = objects["player"].pk
    session.save()
    return clients, {name: found.pk for name, found in objects.items()} | {"private_link": key}


def _stored(name):
    media.put(name, io.BytesIO(b"content"))
    return name


def _catalogue():
    texts = dict.fromkeys(["city", "kind", "style", "description", "description_en"], MARKUP)
    place, draft = (
        make_place(name, "Calm", latitude=51, longitude=12, is_published=is_published, **texts)
        for name, is_published in [(f"Church {MARKUP}", True), (SECRET, False)]
    )
    picture, draft_picture = (
        Picture.objects.create(place=of, image=_stored(name), caption=MARKUP, credit=MARKUP)
        for of, name in [(place, "pictures/a.png"), (draft, "pictures/b.png")]
    )
    Genre.objects.create(name=MARKUP)
    Tag.objects.create(name=MARKUP)
    audio = dict.fromkeys(["audio", "playable_audio", "cover"], _stored("audio/a.mp3"))
    track = make_track(MARKUP, MARKUP, tags="Calm", genre=MARKUP, attribution=MARKUP, **audio)
    return {
        "place": place,
        "place_type": ContentType.objects.get_for_model(Place),
        "draft": draft,
        "picture": picture,
        "draft_picture": draft_picture,
        "track": track,
        "uncleared": make_track("Uncleared", tags="Sad", rights="unknown", **audio),
        "musician": Musician.objects.get(),
    }


def _walks(place, draft):
    walk = make_walk(place, draft, name=f"Tour {MARKUP}", description=MARKUP)
    draft_walk = make_walk(place, name=SECRET, is_published=False)
    said = {"language": "en", "text": MARKUP}
    return {
        "introduction": make_introduction(place, **said),
        "draft_introduction": make_introduction(draft, **said),
        "draft_walks_introduction": make_introduction(place, draft_walk, **said),
        "walk": walk,
        "draft_walk": draft_walk,
        "bundle": Bundle.objects.create(walk=walk),
        "draft_bundle": Bundle.objects.create(walk=draft_walk),
    }


def _game(track):
    player, clip = games.make_player(nickname=MARKUP), games.make_clip(track)
    game = games.record_round(track, {player: MARKUP}, clip=clip, score=10).game
    state = games.start_round(games.new_state(), deal=Deal(clip.pk, track.pk, 0, "", "", {}))
    state.seats[0].player_id = player.pk
    Game.objects.update(state=encode(state))
    Lobby.objects.create(name=MARKUP, slug="private", is_private=True)
    TrackWord.objects.create(track=track, category="genre", key=MARKUP, label=MARKUP, count=2)
    Synonym.objects.create(word=MARKUP, means="word")
    Block.objects.create(text=f"blocked {MARKUP}")
    return {"game": game, "player": player}


def _studies(key):
    texts = dict.fromkeys(["title", "consent", "contact"], MARKUP)
    Study.objects.create(title=SECRET, slug="unopened")
    study = Study.objects.create(slug="open", methods=["tag", "curated"], **texts)
    lifecycle.freeze(study.pk, Progress(), then_open=True)
    study.refresh_from_db()
    steps.current_form(enrolment.enrol(study, key, "", is_preview=False))
    OfflineReport.objects.create(places=1, tracks=1, list_length=1, figures={})
    return {"study": study, "step": Hearing.objects.first().step}


def _records(place, track, musician):
    judge(track, "Calm", tagger=MARKUP)
    feedback.record(place, track, suits=True, caller="visitor:1")
    Rule.objects.create(kind="pin", place=place, track=track, reason=MARKUP)
    AddedFact.objects.create(musician=musician, place=place, note=MARKUP)
    RejectedTie.objects.create(musician=musician, place=place)
    RejectedFact.objects.create(subject=MARKUP, relation="genre", object=MARKUP, note=MARKUP)
    Source.objects.create(name=MARKUP, origin=MARKUP, state="live")
    Weighting.objects.create(pk=1)
    logo = _stored("identity/logo.sha256-ed7002b439e9ac84.png")
    SiteIdentity.objects.create(pk=1, name=MARKUP, logo=logo, languages=["en", "de"])
    DailyCount.objects.create(day=timezone.localdate(), place=place, track=track, plays=1)
    CategoryWeights.current()
    Job.objects.create(title=MARKUP, status="failed", failure=MARKUP, notes=[MARKUP])
    names = {"item_name": MARKUP, "author_name": MARKUP, "changes": {"city": ["Old", MARKUP]}}
    scores = {"tag_ids": {}, "labelled_tracks": 0, "threshold": 0.5}
    return {
        "user": User.objects.create(username=MARKUP),
        "imported": Edit.objects.create(
            kind="import", item_id=0, reason="import", item_name=MARKUP
        ),
        "edit": Edit.objects.create(kind="place", item_id=place.pk, reason="form", **names),
        "search": Fetch.objects.create(kind="search", arguments={"name": MARKUP}),
        "pick": Fetch.objects.create(kind="place"),
        "version": ModelVersion.objects.create(tagger="default", **scores),
    }
