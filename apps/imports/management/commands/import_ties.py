from apps.imports import jobs
from apps.imports.management.base import OVERWRITE, ImportCommand


class Command(ImportCommand):
    help = "Adds ties from CSV or XLSX, with the columns musician, tie, place or city, and note."
    job = jobs.import_ties
    options = {"overwrite": OVERWRITE}
