"""The taggers by name. Each is imported when it is asked for, as their libraries load slowly."""

from django.conf import settings

from apps.jobs.progress import Progress
from apps.tagging.models import TaggerName
from apps.tagging.taggers.base import Tagger


def open_tagger(name: str, progress: Progress) -> Tagger:
    """Raises ExpectedError if the default tagger's weights cannot be had."""
    if name == TaggerName.PAPER:
        from apps.tagging.taggers.paper import PaperTagger

        return PaperTagger()
    from apps.tagging.taggers.listener import ListenerTagger

    return ListenerTagger(settings.MODEL_DIR, progress)
