import csv
from typing import Any

from apps.catalog.sheets import escape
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
        writer = csv.writer(self.stdout, lineterminator="\n")
        writer.writerow(["track", "tag", "probability"])
        for file_name, probabilities in predictions.iterator():
            writer.writerows(
                [escape(file_name), word, probabilities[key]]
                for key, word in words.items()
                if key in probabilities
            )
