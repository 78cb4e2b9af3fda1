"""Asking for the demo, and removing it for good."""

from collections import Counter

from apps.catalog.models import Musician, Place, Track
from apps.core.transactions import CATALOGUE, locked
from apps.curation.retention import untouched
from apps.demo.contents import FACTS_SOURCE
from apps.demo.jobs import load_demo, obstacle
from apps.demo.models import Demo
from apps.guides.models import Walk
from apps.knowledge.sources import remove_source


@locked(CATALOGUE)
def request_demo() -> str:
    """Have a worker load the demo, or finish loading it. Return a line for the user."""
    stage = Demo.objects.values_list("stage", flat=True).first()
    if stage == Demo.Stage.REMOVED:
        return "The demo was removed from this site, so it is not loaded again."
    if stage == Demo.Stage.LOADED:
        return "The demo is loaded. Remove it in the admin when you no longer want it."
    if reason := obstacle(has_begun=stage == Demo.Stage.RENDERING):
        return reason
    Demo.lock()
    load_demo.enqueue()
    return "The demo is loading: its places come first, and its music within about a minute."


def demo_is_present() -> bool:
    """Is there a demo to remove, loaded or still loading?"""
    return Demo.objects.exclude(stage=Demo.Stage.REMOVED).exists()


@locked(CATALOGUE)
def remove_demo() -> Counter[str]:
    """Delete what the user has not made their own, and count what went and what stayed.

    What stays is still marked as demo, which keeps learners off it.
    """
    demo = Demo.lock()
    if demo.stage == Demo.Stage.REMOVED:
        return Counter()
    demo.stage = Demo.Stage.REMOVED
    demo.save()

    counts: Counter[str] = Counter()
    walks = Walk.objects.filter(is_demo=True)  # First: a walk that stays keeps its places.
    counts["walks removed"] = walks.filter(edited=[]).delete()[1].get(Walk._meta.label, 0)
    counts["walks kept"] = walks.count()
    for model in (Place, Track, Musician):  # Musicians last: the tracks that stay keep theirs.
        name = model._meta.verbose_name_plural
        counts[f"{name} removed"] = untouched(model).delete()[1].get(model._meta.label, 0)
        counts[f"{name} kept"] = model.objects.filter(is_demo=True).count()
    remove_source(FACTS_SOURCE)
    return +counts
