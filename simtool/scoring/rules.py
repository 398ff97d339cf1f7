"""The rules that hold for every model: which pairs are refused, which need no network, and in what order it reads."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from simtool.text.fold import fold_all
from simtool.text.script import has_lao, language

MAX_CHARACTERS = 4096
LAO_REFUSED = "this row has Lao text, and the model reads only Chinese. Use --model zh-lo"


@dataclass(frozen=True)
class Pairs:
    texts: list[str]  # distinct and folded
    a: np.ndarray  # for each row, the numbers of its texts
    b: np.ndarray
    swapped: np.ndarray  # whether `b` came first
    scores: np.ndarray  # NaN where the network has to decide
    refusals: dict[int, str]


def distinct(texts: list[str]) -> tuple[list[str], np.ndarray]:
    """Each text once, and for each of those given its number among them."""
    numbers = dict(zip(dict.fromkeys(texts), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))


def languages_of(first: str, second: str) -> str:
    """The kind of model that a pair calls for."""
    return "zh-lo" if "lo" in map(language, fold_all([first, second])) else "zh"


def _empty_long(texts: list[str], state: str) -> dict[int, str]:
    """Empty the texts that are over the limit, and give the reason for each."""
    reasons = {}
    if max(map(len, texts), default=0) > MAX_CHARACTERS:
        for place, text in enumerate(texts):
            if len(text) > MAX_CHARACTERS:
                reasons[place] = f"a text has {len(text):,} characters{state}, over the limit of {MAX_CHARACTERS:,}"
                texts[place] = ""
    return reasons


def fold_within_limit(texts: Sequence[str]) -> tuple[list[str], dict[int, str]]:
    """The folded texts, with those over the limit emptied; and the reason for each of those."""
    raw = list(texts)
    reasons = _empty_long(raw, "")
    folded = fold_all(raw)
    return folded, reasons | _empty_long(folded, " once folded")  # a ligature can unfold to 18 characters


def prepare(first: Sequence[str], second: Sequence[str], languages: str) -> Pairs:
    """Fold the texts, and put each pair in an order that does not depend on the one that it came in."""
    rows = len(first)
    folded, too_long = fold_within_limit([*first, *second])
    refusals = {place % rows: reason for place, reason in too_long.items()}
    texts, numbers = distinct(folded)
    a, b = numbers[:rows], numbers[rows:]
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    scores = np.full(rows, np.nan)
    if languages == "zh":
        scores[a == b] = 1
        if has_lao("".join(texts)):
            lao = np.array([language(text) == "lo" for text in texts])
            refusals = dict.fromkeys(np.flatnonzero(lao[a] | lao[b]).tolist(), LAO_REFUSED) | refusals
        later = np.fromiter(map(operator.gt, folded[:rows], folded[rows:]), bool, rows)
        swap = np.where(lengths[a] == lengths[b], later, lengths[a] > lengths[b])
    else:
        side = np.array([{"zh": 1, "lo": -1, None: 0}[language(text)] for text in texts], np.int8)
        scores[side[a] * side[b] != -1] = 0
        swap = side[a] < 0
    scores[(lengths[a] == 0) | (lengths[b] == 0)] = 0
    scores[list(refusals)] = 0
    return Pairs(texts, np.where(swap, b, a), np.where(swap, a, b), swap, scores, dict(sorted(refusals.items())))
