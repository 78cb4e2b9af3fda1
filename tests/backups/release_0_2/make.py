"""This made site.sql, site.zip and site.json: a small site as 0.2.0 wrote it. Keep them as is.

It runs only in that release's tree (commit 202e16a), on a new data folder:

    PLACEMUSIC_DATA_DIR=new python manage.py shell -c "$(cat make.py)"

site.zip is that release's backup of the site, and so holds its media. All of it is made up, and
the secrets guard nothing.
"""

import io
import json
import sqlite3
import tempfile
import zipfile
from datetime import date
from pathlib import Path

from apps.catalog.storage import media
from apps.curation.history.models import Reason
from apps.curation.history.recording import recording
from apps.curation.live.models import Errand, Pause
from apps.curation.reviewing import answers as review
from apps.curation.sheets import jobs as sheet_jobs
from apps.curation.sheets import uploads
from apps.guides.bundles.jobs import update_bundles
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, Permission, User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.test.utils import setup_test_environment
from django.utils import timezone
from PIL import ExifTags, Image

from apps.api.models import ApiKey
from apps.catalog.models import Alias, Musician, Picture, Place, Track
from apps.catalog.pictures import scale_pictures
from apps.game import jobs as game_jobs
from apps.game.models import Block, Synonym
from apps.guides.bundles.subjects import bundle_for
from apps.jobs.models import Job
from apps.knowledge import jobs as graph_jobs
from apps.knowledge.models import AddedFact, RejectedFact, Weighting
from apps.recommendations import answers, feedback, listings
from apps.recommendations.models import CategoryWeights, Rule
from apps.tagging.models import ModelVersion, StoredAnalysis, Tag, TextVector
from tests.evaluation.people import Person, open_study
from tests.factories import decide, judge, predict, run_jobs, tag_ids, write_tune
from tests.game.factories import make_clip, make_player, record_round
from tests.guides.factories import make_walk

PREFIXES = """
@prefix o: <http://dbpedia.org/ontology/> . @prefix : <http://dbpedia.org/resource/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
GRAPH = """
:Leipzig a o:City ; rdfs:label "Leipzig" . :Vienna a o:City ; rdfs:label "Vienna" .
:Bach a o:MusicalArtist ; rdfs:label "Bach" ; o:birthYear "1685" ; o:deathPlace :Leipzig .
:Schubert a o:MusicalArtist ; rdfs:label "Schubert" ; o:birthYear "1797" ; o:birthPlace :Vienna .
"""
TRACKS = """file,title,composer,genre,licence
0.mp3,Air,Bach,Classical,CC0
1.mp3,Bourrée,Bach,Classical,CC0
2.ogg,Serenade,Schubert,Classical,CC0
3.mp3,March,Schubert,Folk,CC0
4.flac,Lament,Purcell,Classical,CC0
5.mp3,Hornpipe,Purcell,Folk,CC0
6.aiff,Withheld,Purcell,Classical,
"""
TAGS = {
    "Air": "Calm Spiritual",
    "Bourrée": "Bouncy",
    "Serenade": "Calm Sad",
    "Lament": "Calm Sad Spiritual",
    "Hornpipe": "Bouncy Calm",
    "Withheld": "Calm",
}
PLACES = """source_id,name,city,country,kind,latitude,longitude,tags
1,Thomaskirche,Leipzig,DE,church,51.3093,12.3727,Calm; Spiritual
2,Burggarten,Vienna,AT,garden,48.2046,16.3665,Calm; Bouncy
3,Südfriedhof,Leipzig,DE,cemetery,51.3098,12.3740,Sad; Calm
4,War Memorial,Leipzig,DE,memorial,51.3102,12.3750,Sad; Spiritual
5,Unopened Hall,Vienna,AT,hall,48.2,16.37,
6,Pulled down,Vienna,AT,,,,
"""


def photo(shade):
    """On its side, with a note to turn it, its author's name and where it was taken."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "Private Person"
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (51.0, 18.0, 33.0)
    Image.new("L", (16, 8), shade).save(file := io.BytesIO(), "JPEG", exif=exif)
    return ContentFile(file.getvalue(), "photo.jpg")


setup_test_environment()
folder = Path(tempfile.mkdtemp(prefix="music-"))
curator = User.objects.create_user("curator", password="second password", is_staff=True)
curator.groups.add(Group.objects.get(name="Curator"))
curator.user_permissions.add(Permission.objects.get(codename="view_user"))
_, api_key = ApiKey.objects.create_key(name="guide app", can_give_feedback=True)

for seed, line in enumerate(TRACKS.splitlines()[1:]):
    name = line.partition(",")[0]
    write_tune(folder / name, seed, seconds=2 if name[-3:] in "mp3 ogg" else 0.5, rate=8000)
(folder / "tracks.csv").write_text(TRACKS)
(folder / "places.csv").write_text(PLACES)
(folder / "facts.ttl").write_text(PREFIXES + GRAPH)
call_command("import_tracks", folder / "tracks.csv")
call_command("import_places", folder / "places.csv")
call_command("import_graph", folder / "facts.ttl")
tracks = {track.title: track for track in Track.objects.all()}
church, garden, cemetery, memorial, draft, deleted = Place.objects.order_by("pk")
deleted_place_id = deleted.pk
deleted.delete()
for track in tracks.values():
    predict(track, "Calm Tender")
for title, tags in TAGS.items():
    decide(tracks[title], tags)
for _ in range(3):
    judge(garden, "Calm Bouncy")
    judge(tracks["Air"], "Calm")


def edit(item, **fields):
    with recording(type(item), [item.pk], curator, Reason.FORM):
        item.mark_edited(fields)
        type(item).objects.filter(pk=item.pk).update(edited=item.edited, **fields)
    LogEntry.objects.log_actions(curator.pk, [item], 2, "Edited.")


edit(church, description="A “Gothic” hall church.\r\nIn Saxony.")
edit(draft, is_published=False)
edit(tracks["Withheld"], rights="withheld")
edit(tracks["March"], rights_until=date(2999, 1, 1))
review.answer(tracks["March"], set(tag_ids("Strong")), set(tag_ids("Tender")), curator)
Picture.objects.create(place=church, image=photo(80), caption="The nave", credit="CC0")

calm, purcell = Tag.objects.get(name="Calm"), Musician.objects.get(name="Purcell")
calm.translations.update_or_create(language="de", defaults={"name": "Still"})
calm.merged_words.create(name="Placid")
Alias.objects.create(musician=purcell, name="h purcell")
Errand.objects.create(kind=Errand.Kind.values[0], place=church)
Pause.objects.create(service="Wikidata", until=timezone.now())
relation = AddedFact._meta.get_field("relation").choices[0][0]
AddedFact.objects.create(musician=purcell, relation=relation, place=garden, note="Made up.")
RejectedFact.objects.create(subject="urn:nobody", relation=relation, object="urn:nowhere")
Weighting.objects.get_or_create(pk=1)
CategoryWeights.current()

players = {make_player(nickname=name): "organ, choir" for name in ("One", "Two")}
record_round(tracks["Air"], players, "instrument")
Synonym.objects.create(word="pipe organ", means="organ")
Block.objects.create(text="rubbish")

Rule.objects.create(kind="pin", place=church, track=tracks["Hornpipe"], reason="x", author=curator)
Rule.objects.create(kind="ban", track=tracks["Serenade"], reason="y", author=curator)
Rule.objects.create(kind="ban", place=cemetery, genre=tracks["March"].genre, reason="z")
feedback.record(garden, tracks["Bourrée"], suits=True, caller="visitor:1")
Job.objects.filter(status="queued", kind__regex="autotag|restock_clips").delete()
run_jobs()
call_command("rank")
for place in (church, cemetery):
    listings.approve(place, curator)

walk = make_walk(church, cemetery, memorial, visit_s=4, description="Three stops.")
bundle_for(walk=walk).save()
bundle_for(city="Vienna").save()
update_bundles.enqueue()
run_jobs(update_bundles)

study = open_study(methods=["tag", "curated"], size=2)
study.places.add(church)
person = Person(study)
while not person.has_finished:
    person.tick("Air", "Hornpipe")
Person(study, address="10.0.0.2")  # This one is still on the first page.
call_command("compare_methods", stdout=io.StringIO())

make_clip(tracks["Air"])
ModelVersion.objects.create(
    tagger="paper", extractor="x", tag_ids={"Calm": calm.pk}, labelled_tracks=6, threshold=0.4
)
StoredAnalysis.objects.create(
    audio_hash=tracks["Air"].audio_hash, tagger="paper", extractor="x", sound="music", vector=b"\0"
)
TextVector.objects.exclude(pk=TextVector.objects.first().pk).delete()  # A cache, and a large one.

# These jobs stay queued.
Job.objects.filter(status="queued").exclude(kind=update_bundles.path).delete()
Job.objects.update(worker="host:1")
game_jobs.request_recount([tracks["Air"].pk])
Picture.objects.create(place=garden, image=photo(160), credit="CC0")
scale_pictures.enqueue()
sheet = uploads.keep([ContentFile(b"name,city\nLate Tower,Vienna\n", "late.csv")])
sheet_jobs.import_uploaded_sheet.enqueue(model="place", upload=sheet, draft=False, overwrite=False)
tune = write_tune(folder / "Late.mp3", 9, seconds=2, rate=8000)
audio = uploads.keep([ContentFile(tune.read_bytes(), tune.name)])
sheet_jobs.import_uploaded_audio.enqueue(upload=audio, licence="", cleared=True)
media.put("graphs/late.ttl", io.BytesIO(f"{PREFIXES} :Purcell o:birthPlace :London .".encode()))
graph_jobs.import_upload.enqueue(stored="graphs/late.ttl", name="late", file_name="late.ttl")

site = {
    "api_key": api_key,
    "deleted_place_id": deleted_place_id,
    "made_on": timezone.localdate().isoformat(),
    "recommended": {
        place.name: [result.track.title for result in answers.recommend(place).results]
        for place in (church, garden, cemetery, memorial)
    },
}
Path("site.json").write_text(json.dumps(site, indent=1, ensure_ascii=False) + "\n")
Path("site.zip").unlink(missing_ok=True)
call_command("backup", "site.zip")
held = {name for name in zipfile.ZipFile("site.zip").namelist() if name.startswith("media/")}
assert held == {f"media/{file.name}" for file in media.walk()}
dump = sqlite3.connect(settings.DATA_DIR / "db.sqlite3").iterdump()
Path("site.sql").write_bytes(("\n".join(dump) + "\n").encode())
