from contextlib import closing
from typing import Any

from django.conf import settings

from apps.jobs.commands import BaseCommand
from apps.jobs.progress import TerminalProgress
from apps.tagging.autotag.taggers import open_tagger
from apps.tagging.models import TaggerName
from apps.tagging.places import encoder


class Command(BaseCommand):
    help = "Fetch every pretrained model now, so that no later job needs the network."

    def handle(self, **options: Any) -> None:
        with closing(TerminalProgress()) as progress:
            open_tagger(TaggerName.DEFAULT, progress)
            encoder.fetch(settings.MODEL_DIR, progress)
            progress.note(f"The pretrained models are in {settings.MODEL_DIR}.")
