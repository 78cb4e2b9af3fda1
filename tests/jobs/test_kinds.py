import ast
import inspect
import subprocess
import sys
from importlib import import_module

from django.apps import apps

from apps.curation.jobs.track_edits import edit_tracks
from apps.imports import judgements
from apps.imports.places import importer as places
from apps.imports.tracks import importer as tracks
from apps.jobs.kinds import kind_named
from apps.jobs.models import Job
from tests.sites import ROOT

SHEET = "model upload layout draft overwrite"
# Every job of 0.1.0 and 0.2.0, with all the arguments that it could be given. Keep them as is.
RELEASED = {
    "catalog.pictures.scale_pictures": "",
    "curation.backups.leftovers.clear_up": "since until",
    "curation.demo.loading.load_demo": "",
    "curation.duplicates.jobs.find_duplicates": "",
    "curation.history.reverting.revert_edits": "edit_ids author_id",
    "curation.live.jobs.run_errand": "errand_id",
    "curation.reviewing.queue.order_queue": "kind",
    "curation.rights.set_rights": "track_ids values author_id batch",
    "curation.sheets.jobs.import_judgements": "path offered layout dry_run",
    "curation.sheets.jobs.import_places": "path draft overwrite layout dry_run",
    "curation.sheets.jobs.import_tracks": "path licence cleared overwrite dry_run",
    "curation.sheets.jobs.import_uploaded_audio": "upload licence cleared",
    "curation.sheets.jobs.import_uploaded_sheet": SHEET,
    "curation.sheets.jobs.preview_uploaded_sheet": SHEET,
    "evaluation.jobs.compare_methods": "list_length sample",
    "evaluation.jobs.draw_stimuli": "study_id then_open",
    "game.jobs.count_words": "",
    "game.jobs.restock_clips": "",
    "game.jobs.tidy_up": "",
    "guides.bundles.jobs.update_bundles": "",
    "knowledge.jobs.import_files": "paths name",
    "knowledge.jobs.import_upload": "stored name file_name",
    "knowledge.jobs.sweep": "",
    "recommendations.refreshing.rank": "refresh",
    "tagging.autotag.jobs.autotag": "tagger profile_size",
    "tagging.autotag.jobs.compare_with_paper": "version_id",
    "tagging.places.jobs.suggest_place_tags": "",
}
# Where the jobs that take any keyword hand them on to.
HANDED_ON = {
    "import_judgements": judgements.import_judgements,
    "import_places": places.import_places,
    "import_tracks": tracks.import_tracks,
    "import_uploaded_audio": tracks.import_upload,
    "import_uploaded_sheet": places.import_places,
    "preview_uploaded_sheet": places.import_places,
    "set_rights": edit_tracks,
}


def test_every_job_that_a_release_stored_can_still_be_run(db):
    Job.objects.all().delete()
    for path, names in RELEASED.items():
        Job.objects.create(kind=f"apps.{path}", arguments=dict.fromkeys(names.split(), 1))
    import_module("apps.jobs.migrations.0004_stable_names").name_kinds(apps, None)

    assert len(set(Job.objects.values_list("kind"))) == len(RELEASED)
    for job in Job.objects.all():
        signature = inspect.signature(kind_named(job.kind).function)
        rest = signature.bind(None, **job.arguments).arguments
        for parameter in signature.parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                known = {*inspect.signature(HANDED_ON[job.kind]).parameters, "model", "upload"}
                assert rest.get(parameter.name, {}).keys() <= known, job.kind


def test_a_worker_finds_every_job_through_its_apps_jobs_module():
    declared = {
        node.args[0].value
        for file in (ROOT / "apps").rglob("*.py")
        if "@job(" in (source := file.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "job"
    }
    # In a new process: this one has loaded the admin, and so modules that a worker has not.
    script = "import django; django.setup(); import apps.jobs.kinds as k; print(*k.all_kinds())"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert "rank" in declared
    assert set(found.split()) == declared
