from apps.curation.management.sheet_commands import ExportCommand
from apps.curation.sheets.exports import PlaceExport


class Command(ExportCommand):
    help = "Writes every place as CSV on stdout, or to a workbook."
    resource = PlaceExport
