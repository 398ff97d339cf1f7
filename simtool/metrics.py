"""How well scores agree with labels, with seeded bootstrap intervals and a paired test.

Labels and scores are sorted once; a bootstrap sample only counts.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

METRICS = ("accuracy", "precision", "recall", "f1", "mcc", "auc", "spearman")
COUNTS = ("rows", "tp", "fp", "fn", "tn")
RESAMPLES = 1000
_SAMPLE_ROWS = 10_000  # a larger input gets samples of this size, and their spread is scaled to its own
_SAMPLE_RAREST = 500  # but of a size that holds this many rows of its rarest kind

Interval = tuple[float, float]


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0)


def _from_confusion(tp: np.ndarray, fp: np.ndarray, fn: np.ndarray, tn: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "accuracy": _ratio(tp + tn, tp + fp + fn + tn),
        "precision": _ratio(tp, tp + fp),
        "recall": _ratio(tp, tp + fn),
        "f1": _ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


def _centred_ranks(levels: np.ndarray) -> tuple[np.ndarray, float]:
    """Each row's rank less the mean rank, with ties averaged, and their sum of squares."""
    counts = np.bincount(levels)
    ranks = np.cumsum(counts) - (counts + len(levels)) / 2
    return ranks[levels], float((counts * ranks * ranks).sum())


class _Judged:
    """Labels and scores, reduced to their order and their side of the threshold."""

    def __init__(self, truth: ArrayLike, scores: ArrayLike, threshold: float) -> None:
        truth, scores = np.asarray(truth, np.float64), np.asarray(scores)
        if truth.shape != scores.shape:
            raise ValueError(f"{truth.size} labels and {scores.size} scores")
        self.outcomes = (2 * (truth < 0.5) + (scores < threshold)).astype(np.int8)  # tp, fn, fp, tn
        self._truth_levels = np.unique(truth, return_inverse=True)[1]
        self._score_levels = np.unique(scores, return_inverse=True)[1]

    def sample_size(self) -> int:
        tp, fn, fp, tn = np.bincount(self.outcomes, minlength=4).tolist()
        rarest = min((count for count in (tp + fn, fp + tn, tp + fp, fn + tn) if count), default=1)
        return min(len(self.outcomes), max(_SAMPLE_ROWS, len(self.outcomes) * _SAMPLE_RAREST // rarest))

    def coarsen(self, size: int) -> None:
        """Merge neighbouring values beyond what a sample of this size can tell apart, so that it counts fast."""
        for levels in (self._truth_levels, self._score_levels):
            if (top := levels.max()) > size:
                levels *= size
                levels //= top

    def sums(self, rows: np.ndarray | slice) -> list[float]:
        outcomes = self.outcomes[rows]
        truth_ranks, truth_squares = _centred_ranks(self._truth_levels[rows])
        score_ranks, score_squares = _centred_ranks(self._score_levels[rows])
        return [
            *np.bincount(outcomes, minlength=4),
            (score_ranks * (outcomes < 2)).sum(),
            (truth_ranks * score_ranks).sum(),
            np.sqrt(truth_squares * score_squares),
        ]


def _metrics(sums: list[list[float]]) -> dict[str, np.ndarray]:
    tp, fn, fp, tn, match_ranks, covariance, spread = np.array(sums, np.float64).T
    return _from_confusion(tp, fp, fn, tn) | {
        "auc": 0.5 + _ratio(match_ranks, (tp + fn) * (fp + tn)),  # Mann and Whitney's U
        "spearman": _ratio(covariance, spread),
    }


def _defined(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def measure(truth: ArrayLike, scores: ArrayLike, threshold: float = 0.5) -> dict[str, float | int | None]:
    """The metrics and the confusion counts; None where one is undefined. A label of 0.5 or more is a match."""
    sums = _Judged(truth, scores, threshold).sums(slice(None))
    tp, fn, fp, tn = map(int, sums[:4])
    metrics = {name: _defined(values[0]) for name, values in _metrics([sums]).items()}
    return {"rows": tp + fn + fp + tn, **metrics, "tp": tp, "fp": fp, "fn": fn, "tn": tn}


def sweep(truth: ArrayLike, scores: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each distinct score from the highest down, with the true and the false matches at that threshold."""
    cuts, levels = np.unique(scores, return_inverse=True)
    matches = np.asarray(truth) >= 0.5
    tp, fp = (np.cumsum(np.bincount(levels[side], minlength=len(cuts))[::-1]) for side in (matches, ~matches))
    return cuts[::-1].astype(np.float64), tp.astype(np.float64), fp.astype(np.float64)


def best_cut(truth: ArrayLike, scores: ArrayLike, metric: Literal["mcc", "f1", "accuracy"] = "mcc") -> float:
    """The threshold that maximises a metric, midway between the scores on either side. Scores may be logits."""
    cuts, tp, fp = sweep(truth, scores)
    if not len(cuts):
        raise ValueError("no scores to cut")
    between = np.concatenate([[cuts[0] + 1e-4], (cuts[:-1] + cuts[1:]) / 2, cuts[-1:]])
    tp, fp = np.append(0, tp), np.append(0, fp)
    values = np.nan_to_num(_from_confusion(tp, fp, tp[-1] - tp, fp[-1] - fp)[metric])
    best = np.flatnonzero(values == values.max())
    return float(between[best[len(best) // 2]])


def _bootstrap(
    truth: ArrayLike, systems: list[ArrayLike], threshold: float, seed: int
) -> list[dict[str, tuple[float, np.ndarray]]]:
    """Each system's metrics, each with its values on the same bootstrap samples."""
    judged = [_Judged(truth, scores, threshold) for scores in systems]
    whole = [_metrics([system.sums(slice(None))]) for system in judged]
    total, size = len(judged[0].outcomes), max(system.sample_size() for system in judged)
    if not total:
        raise ValueError("no rows to sample")
    for system in judged:
        system.coarsen(size)
    generator = np.random.default_rng(seed)
    samples = (generator.integers(total, size=size) for _ in range(RESAMPLES))
    sums = [[system.sums(rows) for system in judged] for rows in samples]
    shrink = (size / total) ** 0.5  # the m-out-of-n bootstrap
    return [
        {
            name: (values[name][0], values[name] + (draws - values[name]) * shrink if size < total else draws)
            for name, draws in _metrics([sample[i] for sample in sums]).items()
        }
        for i, values in enumerate(whole)
    ]


def _interval(draws: np.ndarray) -> Interval | None:
    draws = draws[~np.isnan(draws)]
    if not len(draws):
        return None
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)


def intervals(truth: ArrayLike, scores: ArrayLike, threshold: float = 0.5, seed: int = 0) -> dict[str, Interval | None]:
    """The 95% percentile bootstrap interval of each metric."""
    return {name: _interval(draws) for name, (_, draws) in _bootstrap(truth, [scores], threshold, seed)[0].items()}


@dataclass(frozen=True)
class Gain:
    """A metric of one system less that of another, on the same rows."""

    value: float
    interval: Interval
    p: float  # two-sided


def paired_test(
    truth: ArrayLike, scores: ArrayLike, baseline: ArrayLike, threshold: float = 0.5, seed: int = 0
) -> dict[str, Gain | None]:
    """A paired bootstrap: both systems are judged on the same samples."""
    ours, theirs = _bootstrap(truth, [scores, baseline], threshold, seed)
    gains: dict[str, Gain | None] = {}
    for name in METRICS:
        draws = ours[name][1] - theirs[name][1]
        draws = draws[~np.isnan(draws)]
        against = min(np.count_nonzero(draws <= 0), np.count_nonzero(draws >= 0))
        p = min(1.0, 2 * (int(against) + 1) / (len(draws) + 1))
        interval = _interval(draws)
        gains[name] = interval and Gain(float(ours[name][0] - theirs[name][0]), interval, p)
    return gains
