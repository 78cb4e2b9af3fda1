import csv
import io

from django.core.management import call_command

from tests.visitors.conftest import town, url  # noqa: F401


def exported(*options, columns=("place", "title", "plays")):
    call_command("export_plays", *options, stdout=(output := io.StringIO()))
    rows = csv.DictReader(io.StringIO(output.getvalue()))
    return sorted(tuple(row[name] for name in columns) for row in rows)
