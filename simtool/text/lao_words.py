"""Lao words, by laonlp's word lists. The lists are folded as the text is, so every spelling of a word is found."""

import re
from functools import cache

from simtool.text.laonlp_data import known_words
from simtool.text.lattice import WordMatcher

# A consonant with the vowels and marks that cannot stand without it: no word ends inside one.
CLUSTER = re.compile("[ເ-ໄ]*.[ະ-ຽ\u0ec8-\u0ecd]*", re.DOTALL)
_UNKNOWN = 1.5  # the cost of a cluster outside any word; a word costs 1


@cache
def _dictionary() -> WordMatcher:
    return WordMatcher(known_words())


def cut_lao(run: str) -> list[str]:
    """A run of Lao letters as the fewest dictionary words, in linear time. Clusters between words stay together."""
    ends_from: dict[int, list[int]] = {}
    for start, end, _ in _dictionary().find(run):
        ends_from.setdefault(start, []).append(end)
    best = {len(run): (0.0, len(run), True)}  # from each boundary: the cost of the rest, the next boundary, is a word
    start = len(run)
    for cluster in reversed(CLUSTER.findall(run)):
        cost, step, known = best[start][0] + _UNKNOWN, start, cluster == "ໆ"
        start -= len(cluster)
        for end in ends_from.get(start, ()):
            if end in best and best[end][0] + 1 <= cost:
                cost, step, known = best[end][0] + 1, end, True
        best[start] = cost, step, known
    words: list[str] = []
    while start < len(run):
        _, end, known = best[start]
        while not known and not best[end][2]:
            end = best[end][1]
        words.append(run[start:end])
        start = end
    return words
