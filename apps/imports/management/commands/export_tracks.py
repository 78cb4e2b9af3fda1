from apps.imports.exports import TrackExport
from apps.imports.management.base import ExportCommand


class Command(ExportCommand):
    help = "Writes every track as CSV on stdout, or to a workbook."
    resource = TrackExport
