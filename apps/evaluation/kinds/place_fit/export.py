from apps.evaluation.kinds.place_fit.questions import GENRES, PLACE
from apps.evaluation.models import Study
from apps.evaluation.reports.responses import answers_to
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet

CHOICES: Columns = {
    **STEP,
    "place_id": ("The place’s id in the catalogue.", lambda s, h, m: s.content["place_id"]),
    "place": ("Its name when the study opened.", lambda s, h, m: s.stimulus.label),
    "method": ("The method. Those that chose one track have a row each.", lambda s, h, m: m),
    "position": ("The track’s position on the page, from 1.", lambda s, h, m: h.position),
    **TRACK,
    "ticked": (
        "1 if it was said to suit, else 0.",
        lambda s, h, m: h.position in s.answer["ticked"],
    ),
}
FAVOURITES: Columns = {**STEP, "genre": ("A genre that they like.", lambda s, genre: genre)}


def sheets(study: Study) -> list[Sheet]:
    choices = (
        (step, hearing, method)
        for step in answers_to(study, PLACE)
        for hearing in step.hearings.all()
        for method in hearing.methods
    )
    genres = ((s, genre) for s in answers_to(study, GENRES) for genre in s.answer["genres"])
    return [
        Sheet("answers", "One method’s track for one participant and place.", CHOICES, choices),
        Sheet("genres", "One of a participant’s favourite genres.", FAVOURITES, genres),
    ]
