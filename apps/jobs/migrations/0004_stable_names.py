"""A job's kind was the import path of its function. It becomes the name that the job declares."""

from django.db import migrations

RENAMED = {
    "import_files": "import_graph_files",
    "import_upload": "import_uploaded_graph",
    "sweep": "sweep_facts",
    "tidy_up": "tidy_up_games",
    "run_errand": "run_fetch",
}


def name_kinds(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    for path in set(jobs.filter(kind__startswith="apps.").values_list("kind", flat=True)):
        function = path.rpartition(".")[2]
        jobs.filter(kind=path).update(kind=RENAMED.get(function, function))
    for job in jobs.filter(kind="run_fetch", arguments__has_key="errand_id"):
        job.arguments = {"fetch_id": job.arguments["errand_id"]}
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_scaled_pictures_and_revision"),  # It asks for a job by its path.
        ("jobs", "0003_previews_and_links"),
    ]

    operations = [migrations.RunPython(name_kinds)]
