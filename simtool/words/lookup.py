"""Finding users' words in a vocabulary."""

from collections.abc import Iterable, Sequence

import numpy as np

from simtool.text.fold import fold


class Lookup:
    """Finds a word by its own spelling, or else by its folded one."""

    def __init__(self, words: Sequence[str]) -> None:
        numbered = list(enumerate(words))[::-1]  # so that the most frequent spelling wins
        self._rows = {fold(word): row for row, word in numbered} | {word: row for row, word in numbered}

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's place in the vocabulary, or -1."""
        rows = self._rows
        return np.array([rows[word] if word in rows else rows.get(fold(word), -1) for word in words], np.int64)
