"""How well the lists agree with Emotify's listeners, and how much they differ from place to place.

    python -m benchmarks.listener_fit [DATA_FOLDER]

The listeners' votes are the judge, and are never imported. Analysing the audio takes minutes: name
the data folder of a site that has Emotify's tracks and nothing else, and a copy of it is used.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import catalogue
from benchmarks.baselines import listener_fit
from benchmarks.listener_common import SAMPLE_DATA

SHEETS = {
    "moods.csv": ["moods.csv"],
    "Castles and UNESCO, by their suggested tags": ["castles.csv", "unesco-whc-2019.csv"],
}


def figures(method, judged):
    """Return fit at 1 and at 10, the openers and the commonest one's share, and how many places.

    A place that plays nothing until a curator approves its list is left out.
    """
    from apps.catalog.models import Place, Track
    from apps.recommendations.options import DEFAULT_OPTIONS
    from apps.recommendations.results import lists_for
    from apps.tagging.profiles import load_profiles

    place_ids = list(Place.objects.values_list("pk", flat=True))
    files = dict(Track.objects.values_list("pk", "file_name"))
    answers = lists_for(place_ids, method, 10, DEFAULT_OPTIONS)
    answers = {pk: answer for pk, answer in zip(place_ids, answers, strict=True) if not answer.hold}
    lists = [[files[result.track.pk] for result in answer.results] for answer in answers.values()]
    profiles = load_profiles("place", place_ids)
    tags = [[entry.tag.name for entry in profiles.of(pk)] for pk in answers]
    fits = [listener_fit.fit(lists, tags, judged, depth) for depth in (1, 10)]
    return *fits, *listener_fit.variety(lists), len(lists)


def main(folder, analysed=None):
    if analysed:
        shutil.copytree(analysed, folder, dirs_exist_ok=True)
    catalogue.start_site(folder)

    from django.core.management import call_command

    from apps.catalog.models import Place
    from apps.recommendations.models import Method

    if not analysed:
        call_command("import_tracks", SAMPLE_DATA / "emotify/tracks.csv", "--cleared")
    judged, rows = listener_fit.emotify(SAMPLE_DATA / "emotify/labels.csv"), []
    for title, sheets in SHEETS.items():
        Place.objects.all().delete()
        for sheet in sheets:
            call_command("import_places", SAMPLE_DATA / "places" / sheet)
        call_command("autotag")
        call_command("rank", "--all")
        for method in (Method.CURATED, Method.COMBINED):
            first, ten, openers, commonest, count = figures(method, judged)
            cells = f"{first:.2f} | {ten:.2f} | {openers} | {commonest:.1%}"
            rows.append(f"| {title} ({count:,}) | `{method}` | {cells} |")
    print(
        "| Places | Method | Fit at 1 | Fit at 10 | Openers | Commonest opener |", *rows, sep="\n"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="placemusic-benchmark-") as temporary:
        main(Path(temporary), *sys.argv[1:])
