"""The default tagger's cost beside that of the paper's plain one, as CPU time on one core.

Only the line on two threads is wall time, and needs an idle machine.

python -m benchmarks.listener_speed
"""

import resource
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.cross_validation import is_true
from apps.tagging.taggers.listener.prior import RECIPES
from benchmarks.listener_common import SAMPLE_DATA, open_tagger, read_emotify, some

TRAINING_TRACKS = 320
LIBRARY_TRACKS = 100_000
CODECS = {"mp3": "libmp3lame", "flac": "flac", "m4a": "aac"}


def timed(function, *arguments):
    """Return the result, and the CPU seconds that it took."""
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def in_turn(functions, paths):
    """Return each function's results and mean CPU time. Taking turns evens out other load."""
    for function in functions:  # The first call compiles, or builds tables.
        function(paths[0])
    runs = [[timed(function, path) for function in functions] for path in paths]
    return [
        ([result for result, _ in run], np.mean([cpu_s for _, cpu_s in run]))
        for run in zip(*runs, strict=True)
    ]


def report(title, ours_s, plain_s=None):
    line = f"{title:44}{ours_s * 1000:10.0f}"
    print(line + (f"{plain_s * 1000:10.0f}{ours_s / plain_s:8.3f}" if plain_s else ""), flush=True)


def write_stereo(path, duration_s):
    song, rate = soundfile.read(next(SAMPLE_DATA.glob("recordings/Karissa*.ogg")), dtype="float32")
    channels = np.resize(song, (duration_s * rate, 2)).T.copy()
    frame = av.AudioFrame.from_ndarray(channels, "fltp", "stereo")
    frame.sample_rate, frame.pts = rate, 0
    with av.open(path, "w") as container:
        stream = container.add_stream(CODECS[path.suffix[1:]], rate, bit_rate=192_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def threads(tagger, paths):
    wall_s = {1: 0.0, 2: 0.0}
    for count in [1, 2, 2, 1]:
        with ThreadPoolExecutor(count) as pool:
            start = time.perf_counter()
            list(pool.map(tagger.analyse, paths))
            wall_s[count] += time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak_mb = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Two threads are {wall_s[1] / wall_s[2]:.2f} times as fast as one (1.7 required)")
    print(f"The process has peaked at {peak_mb:.0f} MB\n")


def long_files(tagger, features):
    with TemporaryDirectory() as folder:
        songs = {kind: write_stereo(Path(folder, f"song.{kind}"), 240) for kind in CODECS}
        for kind in ["mp3", "flac"]:
            (_, ours_s), (_, plain_s) = in_turn([tagger.analyse, features], [songs[kind]] * 3)
            report(f"Analysing four minutes of stereo {kind}", ours_s, plain_s)
        # The baseline cannot read AAC without a system ffmpeg.
        [(_, ours_s)] = in_turn([tagger.analyse], [songs["m4a"]] * 3)
        report("Analysing four minutes of stereo m4a", ours_s)

        # Without its header, which states a length, an MP3 can be joined to itself.
        concert = Path(folder, "concert.mp3")
        concert.write_bytes(songs["mp3"].read_bytes()[4096:] * 30)
        [(_, ours_s)] = in_turn([tagger.analyse], [concert] * 3)
        report("Analysing two hours of stereo mp3", ours_s)


def large_library(tagger, vectors):
    """Time blends of real tracks, with votes on all 24 words and a decision in 1% of the cells."""
    random = np.random.default_rng(0)
    library = sum(random.choice(vectors, LIBRARY_TRACKS) for _ in range(2)) / np.float32(2)
    taggers = random.integers(1, 20, (LIBRARY_TRACKS, 1)).repeat(len(RECIPES), axis=1)
    shares = random.binomial(taggers, 0.2) / taggers
    decided = random.random(taggers.shape) < 0.01
    shares[decided], taggers[decided] = shares[decided] >= 0.3, 10
    labels = Labels(list(RECIPES), shares.astype(np.float32), taggers.astype(np.float32))

    tracemalloc.start()
    for count in [LIBRARY_TRACKS // 2, LIBRARY_TRACKS]:
        model, cpu_s = timed(tagger.fit, library[:count], some(labels, slice(count)))
        report(f"Training on {count:,} tracks, 24 words", cpu_s)
    report(f"Predicting for {LIBRARY_TRACKS:,} tracks", timed(model.predict, library)[1])
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(
        f"Those took {peak_bytes / 2**20:.0f} MB, beside {library.nbytes / 2**20:.0f} MB of vectors"
    )


def main():
    paths, labels, _ = read_emotify()
    tagger = open_tagger()
    threads(tagger, paths[::8])

    # Imported only now, so that librosa is no part of the memory reported above.
    from benchmarks.baselines import paper_tagger as baseline

    print(f"{'CPU ms':44}{'default':>10}{'baseline':>10}{'ratio':>8}")
    (analyses, ours_s), (plain, plain_s) = in_turn([tagger.analyse, baseline.features], paths)
    report("Analysing a 30 s clip (ratio at most 1.2)", ours_s, plain_s)
    long_files(tagger, baseline.features)

    vectors, plain = np.array([analysis.vector for analysis in analyses]), np.array(plain)
    train, test = slice(TRAINING_TRACKS), slice(TRAINING_TRACKS, None)
    _, ours_s = timed(
        lambda: tagger.fit(vectors[train], some(labels, train)).predict(vectors[test])
    )
    _, plain_s = timed(baseline.predict, plain[train], is_true(labels)[train], plain[test])
    report("Retraining on 320 (ratio at most 0.1)", ours_s, plain_s)
    large_library(tagger, vectors)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
