import csv
import io
from typing import Any

from apps.core.sheets import escape
from apps.jobs.commands import BaseCommand
from apps.tagging.models import Prediction, Tag


class Command(BaseCommand):
    help = "Print each track's probability for each tag that the auto-tagger knows, as CSV."

    def handle(self, **options: Any) -> None:
        words = {str(tag.pk): escape(tag.name) for tag in Tag.objects.active()}
        predictions = (
            Prediction.objects.exclude(track=None)
            .order_by("track__file_name", "track__audio_hash")
            .values_list("track__file_name", "probabilities")
        )
        self.stdout.write("track,tag,probability")
        for file_name, probabilities in predictions.iterator():
            track, lines = escape(file_name), io.StringIO()  # One write for all its rows.
            csv.writer(lines, lineterminator="\n").writerows(
                [track, word, probabilities[key]]
                for key, word in words.items()
                if key in probabilities
            )
            self.stdout.write(lines.getvalue(), ending="")
