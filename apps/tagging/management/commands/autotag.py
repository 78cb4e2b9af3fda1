import math
from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from apps.core.exceptions import ExpectedError
from apps.jobs.commands import BaseCommand
from apps.tagging.jobs import autotag, suggest_place_tags
from apps.tagging.models import TaggerName
from apps.tagging.models.taggers import HUMAN_PROFILE_SIZE


def tags_per_track(text: str) -> float:
    if not 0 < (size := float(text)) < math.inf:
        raise ArgumentTypeError("must be above 0")
    return size


class Command(BaseCommand):
    help = "Analyse new tracks, learn from people's tags and predict tags for music and places."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--tagger",
            choices=TaggerName.values,
            default=TaggerName.DEFAULT.value,
            help="The tagger to run now, and from now on whenever tracks or labels change.",
        )
        parser.add_argument(
            "--profile-size",
            type=tags_per_track,
            nargs="?",
            const=HUMAN_PROFILE_SIZE,
            metavar="N",
            help="With --tagger paper: choose the threshold that gives N tags a track, "
            "or without N as many as people gave.",
        )

    def handle(self, *, tagger: str, profile_size: float | None, **options: Any) -> None:
        if profile_size is not None and tagger != TaggerName.PAPER:
            raise ExpectedError(
                "--profile-size needs --tagger paper. The default tagger's threshold is fixed, "
                "so that a track's tags do not depend on the rest of the library."
            )
        try:
            self.run(autotag, tagger=tagger, profile_size=profile_size)
        except ExpectedError:
            self.tag_places()  # They need neither the tracks nor their tagger.
            raise
        self.tag_places()

    def tag_places(self) -> None:
        try:
            self.run(suggest_place_tags)
        except ExpectedError as error:  # Tagging tracks does not need the text model.
            self.stderr.write(str(error))
