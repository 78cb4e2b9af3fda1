from apps.curation.management.sheet_commands import ExportCommand
from apps.curation.sheets.exports import TrackExport


class Command(ExportCommand):
    help = "Writes every track as CSV on stdout, or to a workbook."
    resource = TrackExport
