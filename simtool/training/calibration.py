"""Makes 0.5 the cut between matches and the rest."""

import numpy as np
from scipy.optimize import minimize

from simtool.metrics import best_cut

_PRIOR_ROWS = 4.0  # the pull of the scale and offset that are expected, in rows' worth of evidence
_ADAPTED_PRIOR_ROWS = 256.0  # an adapted model starts out calibrated, and a small dev set would only add noise
_RESAMPLES, _SAMPLE_ROWS = 50, 20_000  # near its peak the correlation is flat, so one best cut is mostly chance
_TRUSTED_ROWS = 100  # with this many of the rarer class, the best cut and the log loss's cut weigh the same


def calibrate(logits: np.ndarray, labels: np.ndarray, *, adapted: bool = False) -> tuple[float, float]:
    """A positive scale by log loss, then an offset by Matthews correlation, both shrunk on a small dev set."""
    design = np.stack([logits, np.ones_like(logits)], 1).astype(np.float64)
    prior, prior_rows = np.array([1.0, 0.0]), _ADAPTED_PRIOR_ROWS if adapted else _PRIOR_ROWS

    def loss(point: np.ndarray) -> float:
        odds = design @ point
        return (np.logaddexp(0, odds) - labels * odds).sum() + prior_rows / 8 * ((point - prior) ** 2).sum()

    scale, intercept = minimize(loss, prior, bounds=[(0.05, 100), (None, None)]).x
    matches = labels >= 0.5
    rarer = min(matches.sum(), (~matches).sum())
    trust = rarer / (rarer + max(_TRUSTED_ROWS, prior_rows))
    samples = np.random.default_rng(0).integers(len(logits), size=(_RESAMPLES, min(len(logits), _SAMPLE_ROWS)))
    cut = np.mean([best_cut(matches[rows], logits[rows], "mcc") for rows in samples])
    return float(scale), float(trust * -scale * cut + (1 - trust) * intercept)
