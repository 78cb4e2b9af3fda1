from apps.curation.management.sheet_commands import OVERWRITE, ImportCommand
from apps.curation.sheets import jobs


class Command(ImportCommand):
    help = "Adds or updates places from a CSV, XLSX, GeoJSON, KML, KMZ or GPX file."
    job = jobs.import_places
    options = {
        "draft": {"action": "store_true", "help": "add new places as drafts"},
        "overwrite": OVERWRITE,
    }
