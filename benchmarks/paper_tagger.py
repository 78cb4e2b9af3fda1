"""Our paper tagger beside the plain one, on Emotify: CPU time on one core, and accuracy.

python -m benchmarks.paper_tagger
"""

import os
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from apps.jobs.progress import Progress
from apps.tagging.autotag.labelled_folder import labels_of, read_labelled_folder
from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.cross_validation import is_true, macro_roc_auc, score
from apps.tagging.taggers.paper import PaperTagger
from benchmarks.baselines import paper_tagger as baseline

EMOTIFY = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", "../shared/data")) / "emotify"


def main():
    files = read_labelled_folder(EMOTIFY / "audio", EMOTIFY / "labels.csv", Progress())
    labels, folds = labels_of(files), np.array([file.fold for file in files])
    tagger = PaperTagger()
    cpu_s = Counter()

    @contextmanager
    def timed(*key):
        start = time.process_time()
        yield
        cpu_s[key] += time.process_time() - start

    # The first call of each compiles or builds tables.
    baseline.features(files[0].path)
    tagger.analyse(files[0].path)
    plain, ours = [], []
    for file in files:  # In turn, so that both meet the same load on the machine.
        with timed("features", "plain"):
            plain.append(baseline.features(file.path))
        with timed("features", "ours"):
            ours.append(tagger.analyse(file.path).vector)
    plain, ours = np.array(plain), np.array(ours)

    held_out = {name: np.empty_like(labels.shares) for name in ["plain", "ours"]}
    for fold in np.unique(folds):
        train, test = folds != fold, folds == fold
        with timed("forests", "plain"):
            truths = is_true(labels)[train]
            held_out["plain"][test] = baseline.predict(plain[train], truths, plain[test])
        with timed("forests", "ours"):
            known = Labels(labels.words, labels.shares[train], labels.weights[train])
            held_out["ours"][test] = tagger.fit(ours[train], known).predict(ours[test])

    print(f"{'':36}{'plain':>9}{'ours':>9}")
    for title, task, scale in [
        ("Features, CPU ms a clip", "features", 1000 / len(files)),
        ("Training and prediction, CPU s a fold", "forests", 1 / len(set(folds))),
    ]:
        slow, fast = cpu_s[task, "plain"] * scale, cpu_s[task, "ours"] * scale
        print(f"{title:38}{slow:7.1f}{fast:9.1f}   {slow / fast:.1f} times as fast")
    scores = [macro_roc_auc(score(guesses, labels)) for guesses in held_out.values()]
    print(f"{'Macro ROC-AUC':38}{scores[0]:7.3f}{scores[1]:9.3f}")


if __name__ == "__main__":
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"
    with threadpool_limits(1):
        main()
