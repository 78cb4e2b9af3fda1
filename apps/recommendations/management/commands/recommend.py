import json
from argparse import ArgumentParser
from typing import Any

from apps.catalog import lookup
from apps.catalog.models import Place
from apps.core.exceptions import ExpectedError
from apps.core.sheets import CellError
from apps.jobs.commands import BaseCommand, positive
from apps.recommendations.jobs import is_stale, mark_places, rank
from apps.recommendations.models import Method
from apps.recommendations.options import RankingOptions
from apps.recommendations.results import DEFAULT_LIMIT, TrackList, recommend


class Command(BaseCommand):
    help = "Prints the music for a place, and why."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("place", help="a name or an id")
        parser.add_argument("--method", choices=Method.values, default=Method.CURATED.value)
        parser.add_argument("--genres", default="", help="only these, with commas between")
        parser.add_argument(
            "--lean", action="store_true", help="favour the genres, and mix others in"
        )
        parser.add_argument("--playable", action="store_true", help="only tracks that are cleared")
        parser.add_argument("--instrumental", action="store_true", help="only those with no voice")
        parser.add_argument("--limit", type=positive, default=DEFAULT_LIMIT)
        parser.add_argument("--seed", type=int, default=0, help="for the genre method's order")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, method: str, limit: int, seed: int, **options: Any) -> None:
        place = find_place(options["place"])
        try:
            genres = lookup.genres(options["genres"])
        except CellError as error:
            raise ExpectedError(error) from error
        if not place.is_checked:
            mark_places([place.pk])
        if is_stale(place):  # No worker may be running, and an outdated answer would be wrong.
            self.run(rank, refresh=True)
        switches = {name: options[name] for name in ("lean", "playable", "instrumental")}
        asked = RankingOptions(genres, seed=seed, **switches)
        answer = recommend(place, Method(method), limit=limit, options=asked)
        self.stdout.write(as_json(answer) if options["json"] else as_text(answer))


def find_place(text: str) -> Place:
    places = lookup.places()
    try:
        return Place.objects.get(pk=places(text.strip()))
    except CellError as error:
        raise ExpectedError(f"{error}{places.hint(text)}") from error


def as_json(answer: TrackList) -> str:
    results = [
        {
            "track_id": result.track.pk,
            "title": result.track.title,
            "musicians": result.track.musician_names,
            "score": result.score,
            "reasons": result.reasons,
        }
        for result in answer.results
    ]
    body = {"method": answer.method, "results": results, "missing": answer.missing}
    return json.dumps(body, ensure_ascii=False, indent=2)


def as_text(answer: TrackList) -> str:
    lines = []
    for position, result in enumerate(answer.results, start=1):
        name = " — ".join(
            filter(None, [result.track.title, ", ".join(result.track.musician_names)])
        )
        lines += [f"{position:2}. {name} ({result.score:.2f})"]
        lines += [f"      {reason}" for reason in [*result.reasons, *result.remarks]]
    return "\n".join(lines) or str(answer.missing)
