"""Labelled pairs as the training loop takes them, and their division into training and dev parts."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.labels import LabelledPairs
from simtool.scoring.rules import prepare
from simtool.terminal import log
from simtool.training.split import assign_parts

_DEV_SHARE = 0.1
_DEV_ROWS = 10_000  # enough to choose an epoch and a cut


@dataclass(frozen=True)
class Examples:
    texts: list[str]  # distinct and folded
    a: np.ndarray  # each row's texts, in the order that the network reads them
    b: np.ndarray
    labels: np.ndarray
    swapped: np.ndarray  # whether `b` was the row's first text
    groups: np.ndarray | None = None

    @classmethod
    def of(cls, rows: LabelledPairs, languages: str) -> Self:
        """Without the rows that a rule scores, since the network is never asked about them."""
        pairs = prepare(rows.first, rows.second, languages)
        for row, reason in pairs.refusals.items():
            raise SimtoolError(f"{rows.where(row)}: {reason.partition('. Use')[0]}. Remove the row.")
        groups = None if rows.values is None else np.array(rows.values, object)
        examples = cls(pairs.texts, pairs.a, pairs.b, rows.labels, pairs.swapped, groups)
        usable = pairs.scores != 0
        if not usable.all():
            cause = "have an empty text" + (" or are not one Chinese and one Lao text" if languages != "zh" else "")
            first = rows.where(int(usable.argmin()))
            log.warning("left out %s rows that %s, the first at %s", f"{(~usable).sum():,}", cause, first)
        return examples if usable.all() else examples.take(usable)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def matches(self) -> np.ndarray:
        return self.labels >= 0.5

    def take(self, rows: np.ndarray) -> Self:
        """Some rows, with only their own texts."""
        used, numbers = np.unique(np.stack([self.a[rows], self.b[rows]]), return_inverse=True)
        a, b = numbers.reshape(2, -1)
        groups = None if self.groups is None else self.groups[rows]
        return type(self)([self.texts[n] for n in used.tolist()], a, b, self.labels[rows], self.swapped[rows], groups)

    def with_negatives(self, sources: np.ndarray, others: np.ndarray) -> Self:
        """With a non-match for each source row: its text `a`, and another text."""
        added = np.zeros(len(sources), bool)
        a, b = np.append(self.a, self.a[sources]), np.append(self.b, others)
        return type(self)(self.texts, a, b, np.append(self.labels, added), np.append(self.swapped, added))

    def parts(self, shares: Sequence[float], seed: int) -> np.ndarray:
        """Each row's part, as `simtool split` would choose it."""
        texts = np.array(self.texts, object)
        first, second = np.where(self.swapped, self.b, self.a), np.where(self.swapped, self.a, self.b)
        groups = None if self.groups is None else self.groups.tolist()
        return assign_parts(
            texts[first].tolist(), texts[second].tolist(), self.labels, shares, groups=groups, seed=seed
        )

    def hold_out(self, seed: int) -> tuple[Self, Self]:
        share = min(_DEV_SHARE, _DEV_ROWS / len(self))
        in_dev = self.parts([1 - share, share], seed) == 1
        if in_dev.all() or not in_dev.any():
            raise SimtoolError(
                f"these {len(self):,} rows cannot be split so that no text is on both sides. Give more, or give --dev."
            )
        return self.take(~in_dev), self.take(in_dev)

    def shared_with(self, other: Self) -> int:
        """How many of these pairs the other also has."""
        numbers = {text: number for number, text in enumerate(self.texts)}
        here = np.array([numbers.get(text, -1) for text in other.texts])
        a, b = here[other.a], here[other.b]
        theirs = (a * len(self.texts) + b)[(a >= 0) & (b >= 0)]
        return int(np.isin(self.a * len(self.texts) + self.b, theirs).sum())

    def checksum(self) -> int:
        value = zlib.crc32("\n".join(self.texts).encode(errors="surrogatepass"))
        for array in (self.a, self.b, self.labels):
            value = zlib.crc32(array.tobytes(), value)
        return value
