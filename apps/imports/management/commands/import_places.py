from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from apps.core.exceptions import ExpectedError
from apps.imports import jobs
from apps.imports.doubts import NEW, OTHERS, SAME
from apps.imports.management.base import OVERWRITE, ImportCommand


def rows(text: str) -> list[str]:
    keys = text.replace(",", " ").split()
    if not all(key == OTHERS or key.isdecimal() for key in keys):
        raise ArgumentTypeError(f"give row numbers such as 4,17, or “{OTHERS}”")
    return [key.lstrip("0") for key in keys]


class Command(ImportCommand):
    help = "Adds or updates places from a sheet or a map file."
    job = jobs.import_places
    options = {
        "draft": {"action": "store_true", "help": "add new places as drafts"},
        "overwrite": OVERWRITE,
        "pictures": {"metavar": "ZIP", "type": Path, "help": "add the places' pictures from it"},
        "credit": {"default": "", "help": "for the zip's pictures whose rows give none"},
        **{
            answer: {"metavar": "ROWS", "type": rows, "action": "extend", "help": help_text}
            for answer, help_text in [
                (SAME, "rows in doubt that are the place named first in the report: 4,17 or all"),
                (NEW, "rows in doubt that are new places"),
            ]
        },
    }

    def job_options(self, given: dict[str, Any]) -> dict[str, Any]:
        options = super().job_options(given)
        options["pictures"] = str(options["pictures"].absolute()) if options["pictures"] else ""
        same, new = options.pop(SAME) or [], options.pop(NEW) or []
        if both := sorted({*same} & {*new}):
            raise ExpectedError(f"--same and --new both name {', '.join(both)}.")
        return {**options, "answers": dict.fromkeys(same, SAME) | dict.fromkeys(new, NEW)}
