"""The default tagger beside the paper's plain one, on Emotify in its five artist-disjoint folds.

Each word is scored once, on the held-out predictions of all folds together. "In a fold" scores
each fold alone, where a word's level cannot count.

python -m benchmarks.listener_accuracy
"""

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score
from threadpoolctl import threadpool_limits

from apps.tagging.agreement import CURATOR_WEIGHT
from apps.tagging.taggers.base import Labels
from apps.tagging.taggers.cross_validation import is_true
from apps.tagging.taggers.listener.prior import RECIPES
from benchmarks.baselines import paper_tagger as baseline
from benchmarks.listener_common import open_tagger, read_emotify, some

DRAWS = 10  # Of the training tracks or the judgements, where only some are used.
BASELINE_DRAWS = 2


def held_out(predict, folds, count, seed):
    """Gather `predict(train, test)` over the folds, training on `count` random tracks of each."""
    random = np.random.default_rng(seed)
    rows = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    others = [
        np.sort(random.permutation(np.delete(np.arange(len(folds)), r))[:count]) for r in rows
    ]
    return np.vstack(list(map(predict, others, rows)))[np.argsort(np.concatenate(rows))]


def calibration_error(truths, probabilities):
    """Return the mean gap between probability and frequency, in ten equal bins."""
    bins = (probabilities * 10).astype(int).ravel()
    return np.abs(np.bincount(bins, (probabilities - truths).ravel())).sum() / truths.size


def corrected(tagger, vectors, words, truths, answers, confirmations):
    """Yield how much commoner each word gets on other tracks, after up to 40 corrections."""

    def tagged(word, rows, truth):
        shares = truth[rows, None].astype(np.float32)
        labels = Labels([word], shares, np.full_like(shares, CURATOR_WEIGHT))
        model = tagger.fit(vectors[rows], labels)
        return model.predict(vectors)[:, 0] >= model.threshold

    for word, truth in zip(words, truths.T, strict=True):
        before, ratios = tagged(word, np.arange(0), truth), []
        for seed in range(DRAWS):
            rows = np.random.default_rng(seed).permutation(len(vectors))
            is_right = before[rows] == truth[rows]
            mistakes = rows[~is_right & np.isin(truth[rows], answers)][:40]
            rows = np.r_[mistakes, rows[is_right][: round(confirmations * len(mistakes))]]
            after = tagged(word, rows, truth)
            ratios.append(np.delete(after, rows).sum() / np.delete(before, rows).sum())
        yield np.mean(ratios)


def main():
    paths, labels, folds = read_emotify()
    truths, tagger = is_true(labels), open_tagger()
    vectors = np.array([tagger.analyse(path).vector for path in paths])
    plain = np.array([baseline.features(path) for path in paths])

    def ours(count, known=labels, seed=0):
        def predict(train, test):
            return tagger.fit(vectors[train], some(known, train)).predict(vectors[test])

        return held_out(predict, folds, count, seed)

    def paper(count, seed=0):
        def predict(train, test):
            return baseline.predict(plain[train], truths[train], plain[test])

        return held_out(predict, folds, count, seed)

    def one_judgement(seed):
        chosen = np.random.default_rng(seed).random(truths.shape) < labels.shares
        return Labels(labels.words, chosen.astype(np.float32), np.ones_like(labels.shares))

    def within_folds(truths, run):
        return np.mean([roc_auc_score(truths[folds == f], run[folds == f]) for f in set(folds)])

    def report(title, runs):
        measures = [roc_auc_score, within_folds, average_precision_score, calibration_error]
        means = [np.mean([measure(truths, run) for run in runs]) for measure in measures]
        print(f"{title:42}" + "".join(f"{mean:12.3f}" for mean in means), flush=True)

    decisions = Labels(labels.words, truths.astype(np.float32), np.full_like(labels.shares, 10))
    print(f"{'':42}{'ROC-AUC':>12}{'in a fold':>12}{'precision':>12}{'calibration':>12}")
    report("Paper, 320 labelled tracks", [paper(None)])
    report("Default, 320 (0.82 required)", [ours(None)])
    report("Paper, 60", [paper(60, seed) for seed in range(BASELINE_DRAWS)])
    report("Default, 60 (0.79 required)", [ours(60, seed=seed) for seed in range(DRAWS)])
    report("Default, none (0.78 required)", [ours(0)])
    report(
        "Default, 320, one simulated vote each",
        [ours(None, one_judgement(s)) for s in range(DRAWS)],
    )
    report("Default, 320, yes or no in place of shares", [ours(None, decisions)])

    print(f"\n{'ROC-AUC by word':16}{'none':>8}{'320':>8}")
    by_word = [roc_auc_score(truths, ours(count), average=None) for count in (0, None)]
    for word, before, after in zip(labels.words, *by_word, strict=True):
        print(f"{word:16}{before:8.3f}{after:8.3f}")

    print(f"\n{'How common a word gets, by corrections':42}{'mean':>12}{'least':>12}{'most':>12}")
    for title, answers in [("Ticks", [True]), ("Rejections", [False]), ("Both", [True, False])]:
        for confirmations in [0, 0.25, 1]:
            ratios = list(corrected(tagger, vectors, labels.words, truths, answers, confirmations))
            row = f"{title}, {confirmations} confirmations each"
            print(f"{row:42}{np.mean(ratios):12.2f}{min(ratios):12.2f}{max(ratios):12.2f}")

    unoffered = [word for word in RECIPES if word not in labels.words]
    arrays = np.pad([labels.shares, labels.weights], [(0, 0), (0, 0), (0, len(unoffered))])
    all_words = Labels([*labels.words, *unoffered], *arrays)
    threshold = tagger.fit(vectors, all_words).threshold
    before, after = (
        (ours(count, all_words) >= threshold).sum(axis=1).mean() for count in (0, None)
    )
    print(f"\nTags a track, of 24: {before:.1f} with no labels, {after:.1f} after learning eight")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
