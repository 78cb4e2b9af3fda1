from apps.evaluation.kinds.likeness.questions import ASPECTS, RATING, VERDICT, system_figures
from apps.evaluation.kinds.likeness.sets import TOP_TEN
from apps.evaluation.models import Study
from apps.evaluation.reports.responses import answers_to
from apps.evaluation.reports.tidy import STEP, TRACK, Columns, Sheet
from apps.game.categories import Category

PAIR_ID = "The pair’s number in this study."
ON_PAIR: Columns = {**STEP, "pair_id": (PAIR_ID, lambda s, *_: s.stimulus_id)}
RATINGS: Columns = {
    **ON_PAIR,
    "aspect": ("genre, instrument or overall.", lambda s, aspect: aspect),
    "rating": ("How alike they found the songs, 0 to 100.", lambda s, aspect: s.answer[aspect]),
    "system": (
        "The system’s figure, 0 to 100. Empty if it had no words to go on.",
        lambda s, aspect: system_figures(s.content)[aspect],
    ),
}
VERDICTS: Columns = {
    **ON_PAIR,
    "verdict": ("satisfied, still satisfied or dissatisfied.", lambda s: s.answer["verdict"]),
    "comment": ("Their own words, if any.", lambda s: s.answer["comment"]),
}
ENTRIES: Columns = {
    **STEP,
    "song_id": ("The id of the song whose list it is.", lambda s, h: s.stimulus.track_ids[0]),
    "song": ("That song’s title and musicians.", lambda s, h: s.stimulus.label),
    "rank": ("The entry’s place in the list, from 1.", lambda s, h: h.position - 1),
    **TRACK,
    "wrong": (
        "1 if it was marked as wrong, else 0.",
        lambda s, h: h.position in s.answer["ticked"],
    ),
}
PAIRS: Columns = {
    "pair_id": (PAIR_ID, lambda p: p.pk),
    "pair": ("Its songs’ titles and musicians.", lambda p: p.label),
    "first_track_id": ("One song’s id in the catalogue.", lambda p: p.track_ids[0]),
    "second_track_id": ("The other’s.", lambda p: p.track_ids[1]),
    "set": ("same artist, high (above 70), middle or low (below 30).", lambda p: p.group),
    "basis": ("What the total rests on: words, audio or both.", lambda p: p.content["basis"]),
    "words": ("How many words there were to compare.", lambda p: p.content["words"]),
    "total": ("The system’s similarity, 0 to 100.", lambda p: p.content["total"]),
    **{
        category.value: (
            "The similarity in this category, 0 to 100. Empty unless both songs have such words.",
            lambda p, category=category: p.content["categories"].get(category),
        )
        for category in Category
    },
}


def sheets(study: Study) -> list[Sheet]:
    ratings = ((step, aspect) for step in answers_to(study, RATING) for aspect in ASPECTS)
    entries = ((s, hearing) for s in answers_to(study, TOP_TEN) for hearing in s.hearings.all()[1:])
    return [
        Sheet("answers", "One rating by one participant of one pair.", RATINGS, ratings),
        Sheet(
            "verdicts",
            "A participant’s view of the figures for a pair.",
            VERDICTS,
            zip(answers_to(study, VERDICT)),
        ),
        Sheet("top_tens", "One entry of a list, for one participant.", ENTRIES, entries),
        Sheet("pairs", "A pair of songs.", PAIRS, zip(study.stimuli.exclude(group=TOP_TEN))),
    ]
