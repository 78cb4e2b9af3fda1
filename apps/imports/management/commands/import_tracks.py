from apps.imports import jobs
from apps.imports.management.base import OVERWRITE, ImportCommand


class Command(ImportCommand):
    help = "Adds or updates tracks from a folder or zip of audio, or a sheet that names the files."
    job = jobs.import_tracks
    source = "FOLDER_OR_SHEET"
    options = {
        "licence": {"default": "", "metavar": "TEXT", "help": "for tracks whose row gives none"},
        "cleared": {"action": "store_true", "help": "state that they may be published"},
        "overwrite": OVERWRITE,
    }
