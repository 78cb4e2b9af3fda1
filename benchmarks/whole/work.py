"""Every command and every job, each in a new process. One that is not listed here is an error."""

import io
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from benchmarks import lumps
from benchmarks.measuring import cost_of

# In this order, on one site. With True the work grows with the catalogue; with False it should not.
COMMANDS = [
    ("check", False),
    ("create_api_key app", False),
    ("fetch_models", False),
    ("recommend {place}", False),
    ("recommend {place} --method tag", True),
    ("recommend {place} --method combined", True),
    (f"related_musicians {lumps.RESOURCE}Town_0", True),
    ("export_places", True),
    ("export_tracks", True),
    ("export_predictions", True),
    ("export_graph", True),
    ("export_plays", False),
    ("adopt_media", False),
    ("check_data --delete-orphans", True),
    ("backup backup.zip", True),
    ("restore backup.zip --overwrite", True),
    ("rank", False),
    ("compare_methods --places 20", True),
    ("evaluate_tagger tunes labels.csv", False),
    ("import_tags tags.csv", True),
    ("import_places places.csv", True),
    ("import_ties ties.csv", True),
    ("import_graph other.ttl", True),
    ("import_tracks tunes", False),
    ("rank --all", True),  # The graph has changed, so it links everything too.
]
# Where these are timed instead.
ELSEWHERE = {
    **dict.fromkeys(["serve", "worker"], "api.py and mixed_load.py"),
    **dict.fromkeys(["rank", "compare_methods"], "its command"),
    **dict.fromkeys(["import_places", "import_tracks", "import_judgements"], "its command"),
    "import_graph_files": "its command",
    **dict.fromkeys(["autotag", "compare_with_paper"], "autotag.py: training takes minutes"),
    "suggest_place_tags": "place_tags.py: reading 10,000 descriptions takes a minute",
    "load_demo": "nowhere: it only runs on an empty site",
    **dict.fromkeys(["run_fetch", "fetch_facts", "fetch_pictures"], "nowhere: they call a service"),
    **dict.fromkeys(["check_tracks", "copy_audio"], "nowhere: they only run after an upgrade"),
    "update_catalogues": "nowhere: it reads the source, and no site's data",
    **dict.fromkeys(["set_voice", "confirm_licences"], "set_rights, which saves as they do"),
}


def job_arguments(ids):
    """Return, for each job, whether it grows with the catalogue, and what makes its arguments."""
    from django.contrib.auth.models import User
    from django.core.files import File
    from django.utils import timezone
    from PIL import Image

    from apps.catalog.models import Picture, Place, Track
    from apps.core.storage import GRAPH_UPLOADS, media
    from apps.core.versioned_cache import renew
    from apps.curation.jobs.place_edits import digest_of, last_edit_id
    from apps.curation.models import Edit
    from apps.evaluation.models import Study
    from apps.game.jobs import request_recount
    from apps.guides.models import Bundle
    from apps.imports import uploads
    from apps.knowledge.sources import retire_source
    from apps.recommendations.jobs import mark_places
    from apps.recommendations.models import Listing
    from apps.tagging.models import Tag

    track_ids = Track.objects.values_list("pk", flat=True)
    place_ids = Place.objects.values_list("pk", flat=True)

    def by_curator(**arguments):
        return {**arguments, "author_id": User.objects.get(username="curator").pk}

    def in_bulk(**arguments):
        return by_curator(**arguments, since_id=last_edit_id(), batch=uuid4().hex)

    def upload(*paths):
        with ExitStack() as stack:
            return uploads.keep(File(stack.enter_context(p.open("rb")), p.name) for p in paths)

    def sheet():
        return {"model": "track", "upload": upload(Path("titles.csv"))}

    def graph():
        with Path("graph.ttl").open("rb") as file:
            media.put(stored := f"{GRAPH_UPLOADS}/graph.ttl", file)
        return {"stored": stored, "name": "uploaded", "file_name": "graph.ttl"}

    def study():
        return {"study_id": Study.objects.create(slug="timed").pk, "then_open": False}

    def bundles():
        Bundle.objects.create(walk_id=ids["walk"])
        Bundle.objects.create(city=Place.objects.get(pk=ids["place"]).city)

    def picture():
        Image.effect_noise((4000, 3000), 20).convert("RGB").save(photo := io.BytesIO(), "JPEG")
        Picture.objects.create(place_id=ids["place"], image=File(photo, "photo.jpg"))

    def rights():
        values = {"licence": "CC0"}
        return by_curator(track_ids=list(track_ids), values=values, batch=uuid4().hex)

    def edits():
        latest = Edit.objects.order_by("-pk").values_list("pk", flat=True)
        return by_curator(edit_ids=list(latest[:50]))

    def last_import():
        return by_curator(edit_id=Edit.objects.filter(kind="import")[0].pk)

    def two_tags():
        return Tag.objects.filter(name__in=["Calm", "Serene"]).values_list("pk", flat=True)

    def drafts():
        return in_bulk(place_ids=list(place_ids), values={"is_published": False})

    def tags():
        return in_bulk(place_ids=list(place_ids), added_ids=list(two_tags()), removed_ids=[])

    def lists():
        digests = {str(one.pk): digest_of(one.latest_ids) for one in Listing.objects.all()}
        return in_bulk(digests=digests, release=False)

    def merge():
        survivor_id, other_id = two_tags()
        return by_curator(kind="tag", survivor_id=survivor_id, other_ids=[other_id])

    def workbook():
        upload = uuid4().hex
        return by_curator(model="track", item_ids=list(track_ids), suffix="xlsx", upload=upload)

    def now():
        return timezone.now().isoformat()

    return {
        "draw_stimuli": (True, study),  # First, or it would wait for a refresh.
        "order_queue": (True, lambda: {"kind": "track"}),
        "find_duplicates": (True, dict),
        "update_bundles": (True, bundles),
        "rank_edits": (False, lambda: mark_places([ids["place"]])),
        "store_places": (True, lambda: renew("ranked places")),
        "store_index": (True, lambda: renew("search-names") or {"part": "search-names"}),
        "approve_lists": (True, lists),
        "restock_clips": (False, dict),
        "count_words": (True, lambda: request_recount(list(track_ids)[::100])),
        "tidy_up_games": (False, dict),
        "clear_up": (False, lambda: {"since": now(), "until": now()}),
        "preview_uploaded_sheet": (True, sheet),
        "import_uploaded_sheet": (True, sheet),
        "import_uploaded_audio": (False, lambda: {"upload": upload(*Path("uploads").iterdir())}),
        "undo_import": (True, last_import),
        "import_uploaded_graph": (True, graph),
        "sweep_facts": (True, lambda: retire_source("uploaded") and None),
        "set_rights": (True, rights),
        "revert_edits": (False, edits),
        "scale_pictures": (False, picture),
        "export_sheet": (True, workbook),
        "tag_places": (True, tags),
        "edit_places": (True, drafts),
        "merge_items": (True, merge),
    }


def untimed():
    """Return the commands and jobs that this file does not know. A test asks too."""
    from django.core.management import get_commands

    from apps.jobs.kinds import all_kinds

    ours = {name for name, app in get_commands().items() if app.startswith(("apps.", "placemusic"))}
    jobs = {name for name, kind in all_kinds().items() if kind.function.__module__[:5] == "apps."}
    return (ours | jobs) - {*ELSEWHERE, *job_arguments({}), *(c.split()[0] for c, _ in COMMANDS)}


def measure(site, ids, is_wanted):
    from django.db import connection

    from apps.jobs.kinds import kind_named

    assert not untimed(), f"List {untimed()} in {__file__}."
    arguments = job_arguments(ids)
    connection.close()  # `restore` refuses a database that is in use.
    for line, is_bulk in COMMANDS:
        if is_wanted(name := f"placemusic {line.replace(lumps.RESOURCE, '')}"):
            yield _row(name, cost_of(site, *line.format_map(ids).split()), is_bulk)
    for name, (is_bulk, make) in arguments.items():
        if is_wanted(f"job {name}"):
            job = kind_named(name).enqueue(**make() or {})
            run = f"from apps.jobs.runner import run_queued; run_queued({job.pk})"
            cost = cost_of(site, "shell", "--no-imports", "--command", run)
            job.refresh_from_db()
            assert job.status == "succeeded", (name, job.status, job.failure)
            yield _row(f"job {name}", cost, is_bulk)


def _row(name, cost, is_bulk):
    return {"name": name, "cpu_s": cost.cpu_s, "is_bulk": is_bulk, "note": f"{cost.peak_mb:.0f} MB"}
