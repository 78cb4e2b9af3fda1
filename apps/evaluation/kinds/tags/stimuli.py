"""Choosing the tracks, and freezing their likeliest tags and the vocabulary."""

from random import Random

from apps.core.exceptions import ExpectedError
from apps.evaluation.kinds.tags.questions import PROMPTS_OF_EACH_KIND
from apps.evaluation.models import Stimulus, Study
from apps.evaluation.stimuli import Drawn, label_of, playable_tracks, require_music, shuffled_ids
from apps.jobs.progress import Progress
from apps.recommendations.cards import cards_of
from apps.tagging.autotag.examples import labelled
from apps.tagging.models import Prediction, Tag


def draw(study: Study, random: Random, progress: Progress) -> Drawn:
    """Prefer tracks that the tagger did not learn from: on the others it has seen the answers."""
    require_music()
    tags = list(Tag.objects.active().order_by("group", "name"))
    if len(tags) < 2 * PROMPTS_OF_EACH_KIND:
        raise ExpectedError(f"This study needs at least {2 * PROMPTS_OF_EACH_KIND} tags in use.")
    tracks = playable_tracks().filter(pk__in=Prediction.objects.values("track"))
    learnt = set(labelled(tracks).values_list("pk", flat=True))
    track_ids = sorted(shuffled_ids(tracks, random), key=learnt.__contains__)[
        : study.stimuli_wanted
    ]

    drawn = Drawn(shared={"tags": [{"id": t.pk, "name": t.name, "group": t.group} for t in tags]})
    cards = cards_of(track_ids)
    predictions = Prediction.objects.filter(track__in=cards).order_by("track_id")
    for track_id, by_tag in predictions.values_list("track", "probabilities"):
        known = {n: by_tag[str(tag.pk)] for n, tag in enumerate(tags) if str(tag.pk) in by_tag}
        likeliest = sorted(known, key=lambda number: -known[number])[:PROMPTS_OF_EACH_KIND]
        if len(likeliest) == PROMPTS_OF_EACH_KIND:
            content = {"predicted": likeliest, "was_learnt": track_id in learnt}
            label = label_of(cards[track_id])
            drawn.stimuli.append(Stimulus(label=label, track_ids=[track_id], content=content))
    if not drawn.stimuli:
        raise ExpectedError("No cleared track has three predicted tags: run the auto-tagger.")
    if seen := sum(stimulus.content["was_learnt"] for stimulus in drawn.stimuli):
        drawn.notes.append(
            f"The tagger learnt from {seen} of these tracks, which flatters its predictions."
        )
    return drawn
