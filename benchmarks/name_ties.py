"""Ties by name among the castles and World Heritage sites, where nearly every one would be false.

python -m benchmarks.name_ties
"""

import csv
import gzip
import os
import re
import time
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from inscriptis import get_text

from apps.knowledge.mentions.musicians import Candidate, NameIndex

DATA = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", Path(__file__).parents[2] / "shared/data"))
A_MUSICIAN = re.compile(r"<[^>]*/resource/([^>]+)> \S+#type> \S+/(?:\w*Music\w*Artist|Band)>")


def read(name):
    with (DATA / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def emotify():
    tracks = read("emotify/tracks.csv")
    for column in ("composer", "artist"):
        for name, count in Counter(filter(None, (track[column] for track in tracks))).items():
            yield name, column == "composer", count


def dbpedia():
    """Every classical musician is credited as a composer, which makes ties likelier."""
    is_classical = {}
    for path in sorted(DATA.glob("dbpedia/*.gz")):
        with gzip.open(path, "rt") as lines:
            for found in filter(None, map(A_MUSICIAN.match, lines)):
                name = unquote(found[1]).replace("_", " ")
                is_classical[name] = is_classical.get(name) or "classical" in path.name
    return [(name, is_composer, 1) for name, is_composer in is_classical.items()]


def main():
    places = [(row["name"], "") for row in read("places/castles.csv")]
    for row in read("places/unesco-whc-2019.csv"):
        places.append((row["name_en"], get_text(row["short_description_en"])))
    for source in (emotify, dbpedia):
        musicians = [Candidate(pk, *musician) for pk, musician in enumerate(source())]
        start = time.process_time()
        index = NameIndex.of(musicians)
        ties = [(place[0], mention) for place in places for mention in index.find(*place)]
        took_s = time.process_time() - start
        print(f"{len(places):,} places, {len(musicians):,} musicians: {took_s:.1f} CPU-seconds")
        for name, (pk, bond, words) in ties:
            print(f"  {musicians[pk].name}, by the {bond} “{words}”: {name}")


if __name__ == "__main__":
    main()
