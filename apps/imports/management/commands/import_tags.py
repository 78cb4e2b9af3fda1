from apps.imports import jobs
from apps.imports.management.base import ImportCommand


class Command(ImportCommand):
    help = "Adds judgements from CSV or XLSX, with the columns track or place, tagger and tag."
    job = jobs.import_judgements
    options = {
        "offered": {
            "default": "",
            "metavar": "WORDS",
            "help": "the words that taggers could choose, with commas; default: those in the file",
        },
    }
