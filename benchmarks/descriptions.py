"""How well descriptions find Emotify's music: precision at 10, beside chance.

    python -m benchmarks.descriptions

The site knows only the audio. Genres, titles and votes are kept from it, and judge what it finds.
A list of fewer than ten counts its empty places as wrong. A * marks a text that needs the model.
"""

import csv
import os
import re
from hashlib import sha256
from pathlib import Path
from statistics import fmean

import numpy as np

from apps.jobs.progress import Progress
from benchmarks.catalogue import start_site

DEPTH = 10
TRUE_FROM = 0.3  # The share of listeners who chose a word.


def genre(name):
    return lambda track: track["genre"] == name


def felt(word):
    return lambda track: float(track[word]) >= TRUE_FROM


def titled(pattern):
    return lambda track: bool(re.search(pattern, track["title"], re.IGNORECASE))


def both(one, other):
    return lambda track: one(track) and other(track)


DESCRIPTIONS = [
    ("rock", "Rockmusik", genre("Rock")),
    ("pop", "Popmusik", genre("Pop")),
    ("classical", "klassische Musik", genre("Classical")),
    ("electronic", "elektronische Musik", genre("Electronic")),
    ("sad", "traurig", felt("Sad")),
    ("calm", "ruhig", felt("Calm")),
    ("tender", "zärtlich", felt("Tender")),
    ("nostalgic", "nostalgisch", felt("Sentimental")),
    ("powerful", "kraftvoll", felt("Strong")),
    ("joyful", "fröhlich", felt("Bouncy")),
    ("tense", "angespannt", felt("Agitated")),
    ("solemn", "feierlich", felt("Spiritual")),
    ("harpsichord", "Cembalo", titled("harpsichord|cembalo|clave[cs]+in")),
    ("violin", "Geige", titled("violin")),
    ("calm classical music", "ruhige klassische Musik", both(felt("Calm"), genre("Classical"))),
    ("powerful rock", "kraftvoller Rock", both(felt("Strong"), genre("Rock"))),
    ("sad pop", "trauriger Pop", both(felt("Sad"), genre("Pop"))),
]


def read_tracks(folder):
    """Return each track's row, with its shares of the votes."""

    def read(name):
        return list(csv.DictReader((folder / name).read_text("utf-8").splitlines()))

    shares = {row["file"]: row for row in read("labels.csv")}
    return [shares[Path(row["file"]).name] | row for row in read("tracks.csv")]


def store(analyses, tagger):
    """Store nameless tracks, tagged as before anyone has voted, and return their ids."""
    from apps.catalog.models import Track
    from apps.tagging.models import Prediction, StoredAnalysis, Tag
    from apps.tagging.taggers.base import Labels

    tags = list(Tag.objects.active())
    nothing = np.zeros((0, len(tags)), np.float32)
    vectors = np.array([analysis.vector for analysis in analyses])
    model = tagger.fit(vectors[:0], Labels([tag.word for tag in tags], nothing, nothing))
    ids = []
    for vector, chances in zip(vectors, model.predict(vectors).tolist(), strict=True):
        digest = sha256(vector.tobytes()).hexdigest()
        track = Track.objects.create(title="Untitled", audio_hash=digest, duration_s=30)
        StoredAnalysis.objects.create(
            audio_hash=digest,
            tagger="default",
            extractor=tagger.extractor,
            sound="music",
            vector=vector.astype("<f4").tobytes(),
        )
        by_tag = {tag.pk: chance for tag, chance in zip(tags, chances, strict=True)}
        predicted = [pk for pk, chance in by_tag.items() if chance >= model.threshold]
        Prediction.objects.create(track=track, probabilities=by_tag, predicted=predicted)
        ids.append(track.pk)
    return ids


def report(tracks):
    from apps.search.descriptions import read_description
    from apps.search.results import search_by_sound

    print(f"{'':50}{'English':>9}{'German':>9}{'chance':>9}{'best':>9}")
    rows = []
    for *texts, judge in DESCRIPTIONS:
        true = {pk for pk, track in tracks.items() if judge(track)}
        found = [search_by_sound(text).track_ids[:DEPTH].tolist() for text in texts]
        precisions = [len(true.intersection(ids)) / DEPTH for ids in found]
        rows.append([*precisions, len(true) / len(tracks), min(len(true) / DEPTH, 1)])
        title = ", ".join(
            text + "*" * bool(read_description(text, with_model=False).other_words)
            for text in texts
        )
        print(f"{title:50}" + "".join(f"{figure:9.2f}" for figure in rows[-1]))
    print(f"{'Mean':50}" + "".join(f"{fmean(column):9.2f}" for column in zip(*rows, strict=True)))


def main():
    os.environ.setdefault("PLACEMUSIC_MODEL_DIR", ".cache/models")
    start_site()
    from apps.tagging.places import encoder
    from benchmarks.listener_common import MODEL_DIR, SAMPLE_DATA, open_tagger

    encoder.fetch(MODEL_DIR, Progress())
    folder, tagger = SAMPLE_DATA / "emotify", open_tagger()
    heard = [(track, tagger.analyse(folder / track["file"])) for track in read_tracks(folder)]
    tracks, analyses = zip(*(pair for pair in heard if pair[1].vector is not None), strict=True)
    report(dict(zip(store(analyses, tagger), tracks, strict=True)))


if __name__ == "__main__":
    main()
