from apps.curation.management.sheet_commands import OVERWRITE, ImportCommand
from apps.curation.sheets import jobs


class Command(ImportCommand):
    help = "Adds or updates tracks from a folder or zip of audio, or a sheet that names the files."
    job = jobs.import_tracks
    source = "FOLDER_OR_SHEET"
    options = {
        "licence": {"default": "", "metavar": "TEXT", "help": "for tracks whose row gives none"},
        "cleared": {"action": "store_true", "help": "state that they may be published"},
        "overwrite": OVERWRITE,
    }
