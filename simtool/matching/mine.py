"""Finds the translations among Chinese and Lao sentences.

Candidates are chosen by the ratio margin of Artetxe and Schwenk, "Margin-based Parallel Corpus Mining with Multilingual
Sentence Embeddings": a pair's cosine over the mean cosine of its two sentences' nearest neighbours.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simtool.errors import SimtoolError
from simtool.matching.shortlist import Neighbours, Shortlist, embed, shortlister
from simtool.matching.thresholds import MINE_MARGIN, MINE_THRESHOLD, check_threshold
from simtool.scoring.scorer import Scorer
from simtool.text.fold import fold_all
from simtool.text.script import language

_NEIGHBOURS = 4
_PROBES = 48
_LEAST_USUAL = 0.05  # keeps the ratio finite for a sentence with no near neighbour


class Translation(NamedTuple):
    zh: int  # rows, from 0
    lo: int
    score: float
    margin: float


def _sentences(texts: Sequence[str], wanted: str, name: str) -> tuple[list[str], np.ndarray]:
    """The distinct sentences that are in a language, and the first row of each."""
    rows: dict[str, int] = {}
    for row, text in enumerate(fold_all(texts)):
        if text not in rows and language(text) == wanted:
            rows[text] = row
    if texts and not rows:
        raise SimtoolError(f"the {name} side has no {name} sentence. Give the Chinese first, and then the Lao.")
    return list(rows), np.array(list(rows.values()), np.int64)


def margin_pairs(zh: np.ndarray, lo: np.ndarray, threads: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair of `rounded` vectors of which one is among the other's nearest: their rows, and their margin."""
    forward = Shortlist(lo, _PROBES, threads).nearest(zh, _NEIGHBOURS)
    backward = Shortlist(zh, _PROBES, threads).nearest(lo, _NEIGHBOURS)

    def links(found: Neighbours) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        real = found.rows >= 0
        return real.nonzero()[0], found.rows[real], found.cosines[real]

    (zh_from, lo_to, there), (lo_from, zh_to, back) = links(forward), links(backward)
    a, b, cosines = np.r_[zh_from, zh_to], np.r_[lo_to, lo_from], np.r_[there, back]
    once = np.unique(a * len(lo) + b, return_index=True)[1]
    a, b = a[once], b[once]
    usual = (forward.cosines.clip(0).mean(1)[a] + backward.cosines.clip(0).mean(1)[b]) / 2
    return a, b, cosines[once] / np.maximum(usual, _LEAST_USUAL)


def one_to_one(a: np.ndarray, b: np.ndarray, merit: np.ndarray) -> list[int]:
    """The pairs that remain when the best are taken first, and no row is taken twice."""
    chosen, used_a, used_b = [], set(), set()
    order = (-merit).argsort(kind="stable")
    for pair, first, second in zip(order.tolist(), a[order].tolist(), b[order].tolist(), strict=True):
        if first not in used_a and second not in used_b:
            used_a.add(first)
            used_b.add(second)
            chosen.append(pair)
    return sorted(chosen)


def find_translations(
    zh: Sequence[str],
    lo: Sequence[str],
    scorer: Scorer,
    threshold: float = MINE_THRESHOLD,
    margin: float = MINE_MARGIN,
    *,
    threads: int | None = None,
) -> list[Translation]:
    """The pairs that reach both the margin and the threshold, in the order of `zh`. No sentence is in two of them."""
    check_threshold(threshold)
    if not margin >= 0:
        raise SimtoolError(f"the margin is {margin:g}. Give a ratio such as {MINE_MARGIN}.")
    if scorer.card.languages != "zh-lo":
        raise SimtoolError(f"{scorer.name} reads only Chinese, and mine needs a Chinese–Lao model. Use --model zh-lo.")
    (chinese, zh_rows), (lao, lo_rows) = _sentences(zh, "zh", "Chinese"), _sentences(lo, "lo", "Lao")
    if not (chinese and lao):
        return []
    model = shortlister(scorer, threads)
    a, b, margins = margin_pairs(embed(model, chinese), embed(model, lao), threads)
    a, b, margins = (values[margins >= margin] for values in (a, b, margins))
    scores = scorer.judge([chinese[row] for row in a.tolist()], [lao[row] for row in b.tolist()])[0]
    a, b, margins, scores = (values[scores >= threshold] for values in (a, b, margins, scores))
    chosen = one_to_one(a, b, margins * scores)
    columns = (values[chosen].tolist() for values in (zh_rows[a], lo_rows[b], scores, margins))
    return list(map(Translation, *columns))
