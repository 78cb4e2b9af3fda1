from apps.evaluation.kinds.tags.questions import TAGS, prompts_of
from apps.evaluation.models import Step, Study
from apps.evaluation.reports.responses import answers_to
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet

ANSWERS: Columns = {
    **STEP,
    **TRACK,
    "was_learnt": ("1 if the tagger trained on it.", lambda s, h, n, name: s.content["was_learnt"]),
    "tag": ("The tag’s name when the study opened.", lambda s, h, n, name: name),
    "prompt": (
        "Why it came ticked: predicted, random or none.",
        lambda s, h, n, name: _prompt(s, n),
    ),
    "ticked": (
        "1 if it was ticked in the end, else 0.",
        lambda s, h, n, name: n in s.answer["ticked"],
    ),
}


def sheets(study: Study) -> list[Sheet]:
    records = (
        (step, step.hearings.all()[0], number, tag["name"])
        for step in answers_to(study, TAGS)
        for number, tag in enumerate(study.frozen["tags"])
    )
    return [Sheet("answers", "One tag for one participant and track.", ANSWERS, records)]


def _prompt(step: Step, number: int) -> str:
    return next((kind for kind, tags in prompts_of(step).items() if number in tags), "none")
