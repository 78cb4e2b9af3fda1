from apps.evaluation.kinds.blacklist.played import Played
from apps.evaluation.kinds.blacklist.questions import PLAY, QUESTIONNAIRE, QUESTIONS
from apps.evaluation.models import Study
from apps.evaluation.reports.responses import answers_to
from apps.evaluation.reports.tidy import STEP, Columns, Sheet
from apps.game.models import Variant

VARIANT = "full, or control (fixed points and no blacklist)."
IN_GAME: Columns = {**STEP, "variant": (VARIANT, lambda s, *_: s.dealt["variant"])}
GRADES: Columns = {
    **STEP,
    "variant": (VARIANT, lambda s, variant, question: variant),
    "question": ("motivation, usability or fun.", lambda s, variant, question: question),
    "grade": ("From 1 (good) to 5 (bad).", lambda s, v, question: s.answer["grades"][v][question]),
}
OPINIONS: Columns = {
    **STEP,
    "preferred": ("The game preferred: full, control or neither.", lambda s: s.answer["preferred"]),
    "influenced": ("1 if the blacklist changed their play.", lambda s: s.answer["influenced"]),
    "comment": ("Their own words, if any.", lambda s: s.answer["comment"]),
}


def sheets(study: Study) -> list[Sheet]:
    played, opinions = Played(answers_to(study, PLAY)), answers_to(study, QUESTIONNAIRE)
    games: Columns = {
        **IN_GAME,
        "circle": (
            "Shared by those who played together.",
            lambda s: played.circle_of[s.participant_id],
        ),
        "rounds": ("The rounds played.", lambda s: s.answer["rounds"]),
        "played_s": ("The seconds in those rounds.", lambda s: s.answer["played_s"]),
    }
    words: Columns = {
        **IN_GAME,
        "track_id": ("The song’s id in the catalogue.", lambda s, w: w["track"]),
        "category": ("The category that it was typed in.", lambda s, w: w["category"]),
        "text": ("The word as typed.", lambda s, w: w["text"]),
        "word": ("Its form for comparing, after synonyms.", lambda s, w: w["key"]),
        "points": ("What its match earned, or 0.", lambda s, w: w["points"]),
        "is_stock": ("1 if it is a stock word.", lambda s, w: w["key"] in played.stock),
    }
    typed = ((step, word) for step in played.games for word in step.answer["words"])
    grades = ((s, v, question) for s in opinions for v in Variant.values for question in QUESTIONS)
    return [
        Sheet("answers", "One grade by one participant for one game.", GRADES, grades),
        Sheet("opinions", "One participant’s other answers.", OPINIONS, zip(opinions)),
        Sheet("games", "One participant’s time with one game.", games, zip(played.games)),
        Sheet("words", "A word that a participant typed.", words, typed),
    ]
