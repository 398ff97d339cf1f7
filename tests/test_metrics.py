import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics as peer

from simtool.metrics import METRICS, best_cut, intervals, measure, paired_test


def sample(size, seed=0, share=0.3, decimals=2):
    generator = np.random.default_rng(seed)
    truth = generator.random(size) < share
    return truth, generator.normal(0.35 + 0.3 * truth, 0.2).round(decimals)


@pytest.mark.parametrize("seed", range(4))
def test_metrics_agree_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    labels = generator.integers(6, size=300) / 5
    scores = generator.normal(labels, 0.4).round(1)
    truth, said = labels >= 0.5, scores >= 0.4
    tn, fp, fn, tp = peer.confusion_matrix(truth, said).ravel()
    assert measure(labels, scores, 0.4) == pytest.approx(
        {
            "rows": 300,
            "accuracy": peer.accuracy_score(truth, said),
            "precision": peer.precision_score(truth, said),
            "recall": peer.recall_score(truth, said),
            "f1": peer.f1_score(truth, said),
            "mcc": peer.matthews_corrcoef(truth, said),
            "auc": peer.roc_auc_score(truth, scores),
            "spearman": spearmanr(labels, scores).statistic,
            **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
        }
    )


@pytest.mark.parametrize(
    ("truth", "scores", "undefined"),
    [
        ([], [], set(METRICS)),
        ([1, 1], [0.9, 0.2], {"mcc", "auc", "spearman"}),
        ([0, 0], [0.1, 0.2], set(METRICS) - {"accuracy"}),
        ([0, 1], [0.1, 0.1], {"precision", "mcc", "spearman"}),
    ],
)
def test_undefined_metrics_are_none(truth, scores, undefined):
    assert {name for name, value in measure(truth, scores).items() if value is None} == undefined


@pytest.mark.parametrize("metric", ["mcc", "f1", "accuracy"])
def test_no_cut_beats_the_best(metric):
    truth, scores = sample(200)
    best = measure(truth, scores, best_cut(truth, scores, metric))[metric]
    assert best == max(measure(truth, scores, cut)[metric] or 0 for cut in set(scores))


def test_the_cut_lies_midway():
    assert best_cut([0, 0, 1], [-3, -2, 4]) == 1


@pytest.mark.parametrize("size", [1000, 60_000])
def test_intervals_have_the_width_that_theory_gives(size):
    truth, scores = sample(size, decimals=8)
    found, values = intervals(truth, scores), measure(truth, scores)
    assert all(low < values[name] < high for name, (low, high) in found.items())
    error = (values["accuracy"] * (1 - values["accuracy"]) / size) ** 0.5
    assert np.ptp(found["accuracy"]) == pytest.approx(2 * 1.96 * error, rel=0.1)


def test_intervals_follow_the_seed():
    truth, scores = sample(50)
    assert intervals(truth, scores, seed=1) == intervals(truth, scores, seed=1) != intervals(truth, scores, seed=2)


def test_the_paired_test_sees_a_small_steady_gain():
    truth, scores = sample(1000)
    worse = scores.copy()
    worse[np.flatnonzero(truth & (scores >= 0.5))[:12]] = 0
    gain = paired_test(truth, scores, worse)["accuracy"]
    assert gain.value == pytest.approx(0.012)
    assert gain.interval[0] > 0 and gain.p < 0.01
    same = paired_test(truth, scores, scores)["f1"]
    assert (same.value, same.interval, same.p) == (0, (0, 0), 1)
