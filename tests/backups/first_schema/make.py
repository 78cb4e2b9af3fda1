"""This made site.sql and site.json: a small site as the first release wrote it. Keep them as is.

It runs only in that release's tree (commit 890c1b3), on a new data folder:

    PLACEMUSIC_DATA_DIR=new python manage.py shell -c "$(cat make.py)"

All of it is made up. Each track's audio is a few samples long, and the secrets guard nothing.
"""

import base64
import io
import json
import sqlite3
import tempfile
from datetime import date
from pathlib import Path

from apps.catalog.audio.probing import content_hash, probe
from apps.catalog.audio.storing import new_track
from apps.curation.duplicates.models import Fingerprint
from apps.curation.history.models import Reason
from apps.curation.history.recording import recording
from apps.curation.live.models import Errand, Pause
from apps.curation.reviewing.models import Question
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils import timezone
from PIL import Image
from rest_framework_api_key.models import APIKey

from apps.catalog.models import Alias, Musician, Picture, Place
from apps.game import jobs as game_jobs
from apps.game.models import Block, Synonym
from apps.jobs.models import Job
from apps.jobs.progress import Progress
from apps.knowledge.models import AddedFact, RejectedFact, Weighting
from apps.knowledge.sources import import_file
from apps.recommendations import answers, listings
from apps.recommendations.models import CategoryWeights, Rule
from apps.tagging.models import ModelVersion, StoredAnalysis, Tag, TextVector
from tests.factories import judge, make_place, make_track, predict, run_jobs, write_tune
from tests.game.factories import make_clip, make_player, record_round

GRAPH = """
@prefix o: <http://dbpedia.org/ontology/> . @prefix : <http://dbpedia.org/resource/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Leipzig a o:City ; rdfs:label "Leipzig" . :Vienna a o:City ; rdfs:label "Vienna" .
:Bach a o:MusicalArtist ; rdfs:label "Bach" ; o:birthYear "1685" ; o:deathPlace :Leipzig .
:Schubert a o:MusicalArtist ; rdfs:label "Schubert" ; o:birthYear "1797" ; o:birthPlace :Vienna .
"""
PIECES = {
    "Air": ("Bach", "Calm Spiritual"),
    "Bourrée": ("Bach", "Bouncy"),
    "Serenade": ("Schubert", "Calm Sad"),
    "March": ("Schubert", "Agitated"),
    "Lament": ("Purcell", "Sad Spiritual"),
    "Hornpipe": ("Purcell", "Bouncy Calm"),
}

folder = Path(tempfile.mkdtemp())
curator = User.objects.create_user("curator", password="first password", is_staff=True)
curator.groups.add(Group.objects.get(name="Curator"))
_, api_key = APIKey.objects.create_key(name="guide app")

tracks = {}
for seed, (title, (composer, tags)) in enumerate(PIECES.items()):
    path = write_tune(folder / f"{title}.wav", seed, seconds=0.01, rate=8000 + seed)
    stored = new_track(probe(path, content_hash(path)))
    audio = {name: getattr(stored, name) for name in ("audio", "playable_audio", "audio_hash")}
    tracks[title] = make_track(title, composer, tags=tags, rights_until=date(2999, 1, 1), **audio)
    predict(tracks[title], tags)
    StoredAnalysis.objects.create(
        audio_hash=stored.audio_hash, tagger="paper", extractor="x", sound="music", vector=b"\0\xff"
    )
    Fingerprint.objects.create(track=tracks[title], bits=b"")

church = make_place("Thomaskirche", "Calm Spiritual", city="Leipzig", latitude=51.3, longitude=12.4)
garden = make_place("Burggarten", city="Vienna", latitude=48.2, longitude=16.4, year=1819)
for _ in range(3):
    judge(garden, "Calm Bouncy")
    judge(tracks["Air"], "Calm")
deleted = make_place("Pulled down")
deleted_place_id = deleted.pk
deleted.delete()
Image.new("RGB", (1, 1)).save(png := io.BytesIO(), "png")
Picture.objects.create(place=church, image=ContentFile(png.getvalue(), "a.png"), credit="CC0")
with recording(Place, [church.pk], curator, Reason.FORM):
    Place.objects.filter(pk=church.pk).update(description="A “Gothic” hall church.\nIn Saxony.")
LogEntry.objects.log_actions(curator.pk, [church], 2, "Edited.")

calm, purcell = Tag.objects.get(name="Calm"), Musician.objects.get(name="Purcell")
calm.translations.create(language="de", name="Ruhig")
calm.merged_words.create(name="Placid")
Alias.objects.create(musician=purcell, name="h purcell")
TextVector.objects.create(key="a" * 32, vector=b"\1\2")
ModelVersion.objects.create(
    tagger="paper", extractor="x", tag_ids={"Calm": calm.pk}, labelled_tracks=6, threshold=0.4
)
Question.objects.create(track=tracks["March"], priority=0.5)
Errand.objects.create(kind=Errand.Kind.values[0], place=church)
Pause.objects.create(service="Wikidata", until=timezone.now())

(folder / "facts.ttl").write_text(GRAPH)
import_file(folder / "facts.ttl", Progress(), origin="facts.ttl")
relation = AddedFact._meta.get_field("relation").choices[0][0]
AddedFact.objects.create(musician=purcell, relation=relation, place=garden, note="Made up.")
RejectedFact.objects.create(subject="urn:nobody", relation=relation, object="urn:nowhere")
Weighting.objects.get_or_create(pk=1)
CategoryWeights.current()

players = {make_player(nickname=name): "organ, choir" for name in ("One", "Two")}
record_round(tracks["Air"], players, "instrument", clip=make_clip(tracks["Air"]))
Synonym.objects.create(word="pipe organ", means="organ")
Block.objects.create(text="rubbish")
run_jobs(game_jobs.count_words)

Rule.objects.create(kind="pin", place=church, track=tracks["Hornpipe"], reason="x", author=curator)
Rule.objects.create(kind="ban", track=tracks["Serenade"], reason="y", author=curator)
call_command("rank")
listings.approve(church, curator)
Job.objects.filter(status="queued").delete()
Job.objects.update(worker="host:1")
game_jobs.request_recount([tracks["Air"].pk])  # This job stays queued.

files = (path for path in sorted(settings.MEDIA_ROOT.rglob("*")) if path.is_file())
site = {
    "api_key": api_key,
    "deleted_place_id": deleted_place_id,
    "recommended": {
        place.name: [result.track.title for result in answers.recommend(place).results]
        for place in (church, garden)
    },
    "files": {
        str(path.relative_to(settings.MEDIA_ROOT)): base64.b64encode(path.read_bytes()).decode()
        for path in files
    },
}
Path("site.json").write_text(json.dumps(site, indent=1, ensure_ascii=False) + "\n")
dump = sqlite3.connect(settings.DATA_DIR / "db.sqlite3").iterdump()
Path("site.sql").write_text("\n".join(dump) + "\n")
