"""Sequences of unequal length in one flat array."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray  # [total, ...]
    starts: np.ndarray  # [sequences]
    lengths: np.ndarray  # [sequences]

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> Self:
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        values = np.fromiter(chain.from_iterable(sequences), np.int64, lengths.sum())
        return cls(values, lengths.cumsum() - lengths, lengths)

    def padded(self, rows: np.ndarray, width: int | None = None) -> np.ndarray:
        """[rows, width, ...], filled up with zeros. The default width is the longest row's, and at least 1."""
        lengths = self.lengths[rows, None]
        steps = np.arange(width or max(1, lengths.max()))
        if not len(self.values):
            return np.zeros((len(rows), len(steps), *self.values.shape[1:]), self.values.dtype)
        block = self.values.take(self.starts[rows, None] + steps, axis=0, mode="clip")
        block[steps >= lengths] = 0
        return block
