"""The evaluation report: one HTML page with the metrics, the curves and the worst errors."""

import math

import numpy as np

from simtool.matching.charts import STYLE, Chart
from simtool.matching.evaluation import Evaluation, System
from simtool.matching.page import escape, page, table
from simtool.matching.summary import footnote, headline, tables
from simtool.metrics import sweep

_WORST = 25
_BINS = 20


def _curves(evaluation: Evaluation) -> list[Chart]:
    """The ROC and the precision–recall curve of each system, with a dot at its threshold."""
    roc = Chart("ROC", "false positive rate", "true positive rate")
    precision = Chart("Precision–recall", "recall", "precision")
    share = float(np.mean(evaluation.pairs.labels >= 0.5))
    roc.guide([0, 1], [0, 1])
    precision.guide([0, 1], [share, share])
    systems = (evaluation.edit_distance, "faint"), (evaluation.baseline, "other"), (evaluation.system, "match")
    for system, colour in systems:
        if system is None:
            continue
        cuts, tp, fp = sweep(evaluation.pairs.labels, system.scores)
        recall, false_rate, precise = tp / tp[-1], fp / fp[-1], tp / (tp + fp)
        roc.line(np.append(0, false_rate), np.append(0, recall), colour)
        precision.line(np.append(0, recall), np.append(precise[0], precise), colour)
        at = np.flatnonzero(cuts >= system.threshold)[-1:]
        for chart, x, y in ((roc, false_rate, recall), (precision, recall, precise)):
            chart.dots(x[at], y[at], colour, [f"threshold {system.threshold:g}"] * len(at))
            chart.key(system.name, colour)
    return [roc, precision]


def _histogram(system: System, matches: np.ndarray) -> Chart:
    span = min(0, system.scores.min()), max(1, system.scores.max())
    edges = np.linspace(*span, _BINS + 1).round(10)
    sides = [np.histogram(system.scores[side], edges)[0] for side in (~matches, matches)]
    step = max(1, np.max(sides) / 5)
    unit = max(1, 10 ** math.floor(math.log10(step)) // 5)  # so that the five ticks are round numbers
    chart = Chart("Scores", "score", "rows", span, 5 * unit * math.ceil(step / unit))
    width = edges[1] - edges[0]
    for counts, shift, name, colour in zip(
        sides, (0.08, 0.5), ("non-matches", "matches"), ("other", "match"), strict=True
    ):
        chart.bars(edges[:-1] + shift * width, 0.42 * width, counts, colour)
        chart.key(name, colour)
    if span[0] <= system.threshold <= span[1]:
        chart.guide([system.threshold] * 2, [0, chart.y_top])
    return chart


def _calibration(scores: np.ndarray, matches: np.ndarray) -> Chart:
    bins = np.unique(np.minimum(scores * 10, 9).astype(int), return_inverse=True)[1]
    counts = np.bincount(bins)
    means, shares = np.bincount(bins, scores) / counts, np.bincount(bins, matches) / counts
    chart = Chart("Calibration", "mean score, in bins of 0.1", "share of matches")
    chart.guide([0, 1], [0, 1])
    chart.line(means, shares, "match")
    chart.dots(means, shares, "match", [f"{count:,} rows" for count in counts])
    chart.key(f"mean gap {np.average(np.abs(means - shares), weights=counts):.3f}", "match")
    return chart


def _errors(title: str, evaluation: Evaluation, wrong: np.ndarray) -> str:
    pairs, system, rows = evaluation.pairs, evaluation.system, np.flatnonzero(wrong)
    if not len(rows):
        return f"<h2>{title}</h2><p>None.</p>"
    worst = rows[np.argsort(-np.abs(system.scores[rows] - system.threshold), kind="stable")[:_WORST]]
    cells = [
        (
            f"{system.scores[i]:.4f}",
            f"{pairs.labels[i] * pairs.scale:.4g}",
            pairs.first[i],
            pairs.second[i],
            pairs.where(i),
        )
        for i in worst.tolist()
    ]
    return f'<h2>{title}</h2><p class="note">The worst {len(worst)} of {len(rows):,}.</p>' + table(
        ["score", "label", "first text", "second text", "row"], cells, text_columns=(2, 3, 4)
    )


def report(evaluation: Evaluation) -> str:
    system, matches = evaluation.system, evaluation.pairs.labels >= 0.5
    charts = _curves(evaluation) if matches.any() and not matches.all() else []
    charts.append(_histogram(system, matches))
    if system.scores.min() >= 0 and system.scores.max() <= 1:
        charts.append(_calibration(system.scores, matches))
    accepted = system.scores >= system.threshold
    body = [
        f"<p>{escape(headline(evaluation))}</p>",
        *(f"<h2>{escape(title)}</h2>{table(*content)}" for title, content in tables(evaluation).items()),
        f'<p class="note">{escape(footnote(evaluation))}</p>',
        f'<h2>Charts</h2><div class="charts">{"".join(chart.html() for chart in charts)}</div>',
        _errors("False matches", evaluation, accepted & ~matches),
        _errors("Missed matches", evaluation, matches & ~accepted),
    ]
    return page(f"Evaluation of {system.name}", "\n".join(body), STYLE)
