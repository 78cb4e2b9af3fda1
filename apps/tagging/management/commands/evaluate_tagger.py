import json
from argparse import ArgumentParser
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from apps.jobs.commands import BaseCommand
from apps.jobs.progress import TerminalProgress
from apps.tagging.autotag.evaluation import Evaluation, evaluate
from apps.tagging.autotag.labelled_folder import read_labelled_folder
from apps.tagging.autotag.taggers import open_tagger
from apps.tagging.models import TaggerName


class Command(BaseCommand):
    help = "Print a tagger's cross-validated scores on a labelled folder. The site is not changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, metavar="AUDIO_DIR")
        parser.add_argument(
            "sheet",
            type=Path,
            metavar="LABELS.csv",
            help="Columns: file, and a share from 0 to 1 for each word; or track, tagger and tag. "
            "Optional: artist, fold.",
        )
        parser.add_argument("--tagger", choices=TaggerName.values, default=TaggerName.DEFAULT.value)
        parser.add_argument("--json", action="store_true", help="Print JSON, not a table.")

    def handle(self, *, folder: Path, sheet: Path, tagger: str, **options: Any) -> str:
        with closing(TerminalProgress()) as progress:
            files = read_labelled_folder(folder, sheet, progress)
            evaluation = evaluate(open_tagger(tagger, progress), files, progress)
        return json.dumps(asdict(evaluation), indent=2) if options["json"] else table(evaluation)


def table(evaluation: Evaluation) -> str:
    row = f"{{:{max(5, *map(len, evaluation.tags))}}}  {{:>7}}  {{:>17}}  {{:>14}}".format
    lines = [
        f"{evaluation.tracks:,} tracks, {evaluation.method}",
        row("Tag", "ROC-AUC", "Average precision", "True for"),
        *(
            row(w, f"{s.roc_auc:.3f}", f"{s.average_precision:.3f}", f"{s.positives} of {s.tracks}")
            for w, s in evaluation.tags.items()
        ),
        row(
            "Macro",
            f"{evaluation.macro_roc_auc:.3f}",
            f"{evaluation.macro_average_precision:.3f}",
            "",
        ).rstrip(),
    ]
    return "\n".join(lines)
