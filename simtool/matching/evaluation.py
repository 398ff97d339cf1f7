"""Judging a model, or a column of scores, against labelled pairs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from simtool import __version__
from simtool.errors import SimtoolError
from simtool.formats.labels import LabelledPairs, without
from simtool.machine import Device
from simtool.metrics import Gain, Interval, best_cut, intervals, measure, paired_test
from simtool.scoring.loading import load_scorer
from simtool.terminal import progress
from simtool.text.fold import fold_all

Metrics = dict[str, float | int | None]

_MAX_GROUPS = 1000
_STEP = 1 << 14  # pairs between two moves of the progress bar


@dataclass(frozen=True)
class System:
    name: str
    scores: np.ndarray
    threshold: float
    metrics: Metrics
    fingerprint: str | None = None

    def as_json(self) -> dict[str, Any]:
        return {"model": self.name, "fingerprint": self.fingerprint, "threshold": self.threshold, **self.metrics}


@dataclass(frozen=True)
class Evaluation:
    pairs: LabelledPairs
    system: System
    intervals: dict[str, Interval | None]
    edit_distance: System
    baseline: System | None
    gains: dict[str, Gain | None]  # over the baseline
    groups: dict[str, Metrics]  # by the value of the pairs' extra column, the largest first
    seed: int

    def as_json(self) -> dict[str, Any]:
        result = self.system.as_json() | {
            "intervals": self.intervals,
            "edit_distance": {"threshold": self.edit_distance.threshold, **self.edit_distance.metrics},
        }
        if self.baseline:
            result["baseline"] = self.baseline.as_json()
            result["gain"] = {
                name: gain and {"value": gain.value, "low": gain.interval[0], "high": gain.interval[1], "p": gain.p}
                for name, gain in self.gains.items()
            }
        if self.groups:
            result["by"] = self.groups
        return result | {"skipped": self.pairs.reader.skipped, "seed": self.seed, "version": __version__}


def _edit_distance(pairs: LabelledPairs) -> System:
    """Levenshtein similarity at the cut that suits these very rows best: a floor that a model should clear."""
    scores = np.concatenate(
        [
            cpdist(
                fold_all(pairs.first[start : start + _STEP]),
                fold_all(pairs.second[start : start + _STEP]),
                scorer=Levenshtein.normalized_similarity,
                dtype=np.float64,
            )
            for start in range(0, len(pairs), _STEP)
        ]
    ).round(4)
    cut = round(best_cut(pairs.labels, scores), 5)
    return System("edit distance", scores, cut, measure(pairs.labels, scores, cut))


def _groups(pairs: LabelledPairs) -> dict[str, list[int]]:
    members: dict[str, list[int]] = {}
    for index, value in enumerate(pairs.values or ()):
        members.setdefault(value.strip(), []).append(index)
    if len(members) > _MAX_GROUPS:
        raise SimtoolError(
            f"the --by column has {len(members):,} different values, and the limit is {_MAX_GROUPS:,}. "
            "Choose a column of categories."
        )
    return dict(sorted(members.items(), key=lambda item: (-len(item[1]), item[0])))


def _run(model: str | None, pairs: LabelledPairs, device: str, threads: int | None) -> tuple[System, dict[int, str]]:
    """A model's scores, not yet measured, and the rows that it refuses."""
    scorer = load_scorer(model, device=device, threads=threads, first_pair=(pairs.first[0], pairs.second[0]))
    scores = np.zeros(len(pairs))
    refused: dict[int, str] = {}
    with progress("Scoring", len(pairs)) as advance:
        for start in range(0, len(pairs), _STEP):
            part = slice(start, start + _STEP)
            scores[part], reasons = scorer.judge(pairs.first[part], pairs.second[part])
            refused |= {start + index: reason for index, reason in reasons.items()}
            advance(len(scores[part]))
    return System(scorer.name, scores, 0.5, {}, scorer.fingerprint), refused


def _require_rows(pairs: LabelledPairs) -> None:
    if not len(pairs):
        raise SimtoolError("there are no rows to judge. Give rows of two texts and a label.")


def evaluate(
    pairs: LabelledPairs,
    model: str | None = None,
    *,
    baseline: str | None = None,
    threshold: float = 0.5,
    seed: int = 0,
    device: str = Device.auto,
    threads: int | None = None,
) -> Evaluation:
    """Judge the scores that came with the pairs, or else those of the model."""
    _require_rows(pairs)
    _groups(pairs)  # too many are refused before the work
    given = pairs.scores
    runs = [_run(model, pairs, device, threads) if given is None else (System("given scores", given, 0.5, {}), {})]
    if baseline:
        runs.append(_run(baseline, pairs, device, threads))
    refused = {index: reason for _, reasons in runs for index, reason in reasons.items()}
    pairs = without(pairs, refused)
    pairs.reader.report_skipped()
    _require_rows(pairs)

    systems = []
    for run, _ in runs:
        scores = np.delete(run.scores, list(refused))
        systems.append(
            replace(run, scores=scores, threshold=threshold, metrics=measure(pairs.labels, scores, threshold))
        )
    scores = systems[0].scores
    return Evaluation(
        pairs,
        systems[0],
        intervals(pairs.labels, scores, threshold, seed),
        _edit_distance(pairs),
        systems[1] if baseline else None,
        paired_test(pairs.labels, scores, systems[1].scores, threshold, seed) if baseline else {},
        {value: measure(pairs.labels[rows], scores[rows], threshold) for value, rows in _groups(pairs).items()},
        seed,
    )
