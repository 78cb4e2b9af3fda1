"""How sensible the audio's neighbours are on Emotify, and how many words should replace the audio.

    python -m benchmarks.similarity_blend

Each track's listeners are split in two. One half plays the game: the track gets from none to 32
words, drawn from the emotions on which two of them agree. The other half says what is true: a
neighbour is good if the two tracks' vote shares correlate. Emotify has only eight words, all in
one category, so this tells less of words than real games would.
"""

import csv
import os
import random
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from unittest import mock

import numpy as np

from apps.jobs.progress import Progress
from apps.search.scoring import blend
from apps.search.scoring.audio import AudioIndex
from apps.search.scoring.postings import Placement
from apps.search.scoring.words import WordIndex
from apps.tagging.taggers.listener import ListenerTagger
from benchmarks.paper_tagger import EMOTIFY

WEIGHTS = {"miscellaneous": 1}
WORD_COUNTS = [0, 1, 2, 4, 8, 16, 32]
SEEDS = 8


def read(name):
    with (EMOTIFY / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def neighbours(tracks, is_allowed):
    """Return a (track, track) array of the places in each top ten, with 0 for the rest."""
    words = WordIndex(WordIndex.pack(enumerate(t.words for t in tracks), [*WEIGHTS]), [*WEIGHTS])
    vectors = {row: track.vector for row, track in enumerate(tracks) if track.vector is not None}
    audio = AudioIndex(AudioIndex.pack(vectors.items()))
    words, audio = ((index, Placement(index.ids, len(tracks))) for index in (words, audio))
    ranks = np.zeros((len(tracks), len(tracks)), int)
    for row, track in enumerate(tracks):
        best = blend.best_rows(blend.totals(track, words, audio, WEIGHTS) * is_allowed[row], 10)
        ranks[row, best] = np.arange(len(best)) + 1
    return ranks


def play(listeners, emotions, dice):
    """Return a track's description by half of its listeners, and the other half's vote shares."""
    shuffled = dice.sample(listeners, len(listeners))
    players, judges = shuffled[::2], shuffled[1::2]
    matches = [word for one, other in combinations(players, 2) for word in one if word in other]
    words = dice.sample(matches, min(dice.choice(WORD_COUNTS), len(matches)))
    shares = [np.mean([emotion in judge for judge in judges]) for emotion in emotions]
    return {"miscellaneous": Counter(words)}, shares


def report_audio(vectors, same_genre, same_artist):
    tracks, others = [blend.Evidence({}, v) for v in vectors], ~np.eye(len(vectors), dtype=bool)
    ranks, strangers = neighbours(tracks, others), neighbours(tracks, ~same_artist)
    could = others & (same_artist.sum(axis=1, keepdims=True) > 1)
    print(f"{'By audio alone':52}{'share':>8}{'chance':>8}")
    for title, same, found, possible in [
        ("Top ten in the same genre", same_genre, ranks > 0, others),
        ("The same, among other artists' tracks", same_genre, strangers > 0, ~same_artist),
        ("Nearest by the same artist, if they have another", same_artist, ranks == 1, could),
    ]:
        print(f"  {title:50}{same[found & possible].mean():8.1%}{same[possible].mean():8.1%}")


def report_blends(vectors, same_genre, listeners):
    emotions = sorted({word for track in listeners for words in track for word in words})
    others, results = ~np.eye(len(vectors), dtype=bool), defaultdict(list)
    for dice in map(random.Random, range(SEEDS)):
        described, shares = zip(*(play(track, emotions, dice) for track in listeners), strict=True)
        both = list(map(blend.Evidence, described, vectors))
        found = {
            "Words alone (the paper)": neighbours(list(map(blend.Evidence, described)), others),
            "Audio alone": neighbours([blend.Evidence({}, v) for v in vectors], others),
        }
        for enough in [1, 3, 5, 10, 15, 20, 30]:
            with mock.patch.object(blend, "ENOUGH_WORDS", enough):
                found[f"Blended, with words alone from {enough} up"] = neighbours(both, others)
        alike = np.nan_to_num(np.corrcoef(shares))
        for title, ranks in found.items():
            top = ranks > 0
            results[title].append([alike[top].mean(), same_genre[top].mean(), top.any(1).mean()])

    print(f"{'Top ten':42}{'emotions':>10}{'genre':>8}{'listed':>8}")
    for title, figures in results.items():
        print("  {:40}{:10.3f}{:8.1%}{:8.1%}".format(title, *np.mean(figures, axis=0)))


def main():
    tracks, votes = read("tracks.csv"), defaultdict(lambda: defaultdict(list))
    # The file is sorted by genre, which would break ties in favour of one.
    random.Random(0).shuffle(tracks)
    for vote in read("votes.csv"):
        votes[vote["track"]][vote["tagger"]] += filter(None, [vote["tag"]])
    tagger = ListenerTagger(
        Path(os.environ.get("PLACEMUSIC_MODEL_DIR", ".cache/models")), Progress()
    )
    vectors = [tagger.analyse(EMOTIFY / track["file"]).vector for track in tracks]
    genres, artists = np.array([(track["genre"], track["artist"]) for track in tracks]).T
    same_genre = genres[:, None] == genres
    report_audio(vectors, same_genre, artists[:, None] == artists)
    report_blends(vectors, same_genre, [[*votes[Path(t["file"]).name].values()] for t in tracks])


if __name__ == "__main__":
    main()
