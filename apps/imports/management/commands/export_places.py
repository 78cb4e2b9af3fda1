from apps.imports.exports import PlaceExport
from apps.imports.management.base import ExportCommand


class Command(ExportCommand):
    help = "Writes every place as CSV on stdout, or to a workbook."
    resource = PlaceExport
