"""Judging word vectors against people's ratings of word pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.columns import is_number
from simtool.formats.streams import name_of
from simtool.formats.vectors import Vectors
from simtool.formats.wordlists import read_fields
from simtool.metrics import measure
from simtool.terminal import log
from simtool.text.fold import fold
from simtool.words.lookup import Lookup

Rating = tuple[str, str, float]

_MAX_HEADING = 2  # lines: a title and a header


@dataclass(frozen=True)
class Agreement:
    spearman: float | None  # over the covered pairs
    covered: int
    pairs: int

    def __str__(self) -> str:
        figure = "undefined" if self.spearman is None else f"{self.spearman:.3f}"
        return f"Spearman {figure}; coverage {self.covered:,} of {self.pairs:,} pairs ({self.covered / self.pairs:.1%})"


def read_wordsim(path: Path) -> list[Rating]:
    """Rows of word, word, similarity. Comments, a title and a header may stand above them."""
    ratings: list[Rating] = []
    rows = ((number, fields) for number, fields in read_fields(path) if ratings or not fields[0].startswith("#"))
    for index, (number, fields) in enumerate(rows):
        if len(fields) == 3 and all(fields) and is_number(value := fold(fields[2]).replace(",", ".")):
            ratings.append((fields[0], fields[1], float(value)))
        elif ratings or index >= _MAX_HEADING:
            raise SimtoolError(
                f"{name_of(path)}, line {number}: expected two words and their similarity. Mend the line."
            )
        else:
            log.info("%s, line %d: no rating, so it is taken as a heading.", name_of(path), number)
    if not ratings:
        raise SimtoolError(f"{name_of(path)}: no rated pairs. Give rows of two words and their similarity.")
    return ratings


def judge(vectors: Vectors, ratings: Sequence[Rating]) -> Agreement:
    """The rank correlation of cosines with ratings, over the pairs that have both words in the vocabulary."""
    lookup = Lookup(vectors.words)
    rows = lookup.rows([first for first, _, _ in ratings]), lookup.rows([second for _, second, _ in ratings])
    covered = np.minimum(*rows) >= 0
    left, right = (vectors.matrix[side[covered]].astype(float) for side in rows)
    cosines = (left * right).sum(axis=1) / np.maximum(
        np.linalg.norm(left, axis=1) * np.linalg.norm(right, axis=1), 1e-30
    )
    values = np.array([value for _, _, value in ratings])[covered]
    return Agreement(measure(values, cosines)["spearman"], len(values), len(ratings))
