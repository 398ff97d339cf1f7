"""Raw texts in, calibrated scores out, whatever the architecture and the backend."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol

import numpy as np

from simtool.errors import SimtoolError
from simtool.features.base import Arrays, Encoded, Features
from simtool.features.batching import scoring_batches
from simtool.formats.model import Card
from simtool.scoring.rules import distinct, fold_within_limit, prepare
from simtool.text.fold import fold

_CHUNK = 32_768  # pairs or texts prepared at a time, which bounds memory
_GPU_POSITIONS = 1 << 16
_HIGHEST = 0.9999  # 1 is kept for texts that are equal


class Backend(Protocol):
    on_gpu: bool

    def run(self, output: str, collate: Callable[[np.ndarray], Arrays], batches: list[np.ndarray]) -> np.ndarray:
        """The "logits" or "vectors" of all the batches, one after another."""


class Scorer:
    """A model, ready to score. `simtool.load` makes one."""

    def __init__(self, name: str, card: Card, features: Features, backend: Backend, fingerprint: str = "") -> None:
        self.name = name
        self.card = card
        self.features = features
        self.backend = backend
        self.fingerprint = fingerprint  # changes whenever the weights do

    @property
    def has_vectors(self) -> bool:
        return bool(self.features.TEXT_AXES)

    def score(self, pairs: Iterable[Sequence[str]]) -> list[float]:
        """A score from 0 to 1 for each pair of texts, to four decimals. 0.5 or more means a match."""
        scores: list[float] = []
        rest = iter(pairs)
        while chunk := list(islice(rest, _CHUNK)):
            for number, pair in enumerate(chunk, len(scores) + 1):
                try:
                    first, second = pair
                except (TypeError, ValueError):
                    first = second = None  # type: ignore[assignment]
                if isinstance(pair, str | dict) or not (isinstance(first, str) and isinstance(second, str)):
                    raise SimtoolError(f"pair {number} is not two strings. Pass a list such as [('你好', '您好')].")
            found, refusals = self.judge(*zip(*chunk, strict=True))
            for row, reason in refusals.items():
                raise SimtoolError(f"pair {len(scores) + row + 1}: {reason}.")
            scores += found.tolist()
        return scores

    def judge(self, first: Sequence[str], second: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
        """The scores of two columns of texts, and the reason for each row that is refused (and scored 0)."""
        scores, refusals = np.empty(len(first)), dict[int, str]()
        for start in range(0, len(first), _CHUNK):
            part = slice(start, start + _CHUNK)
            scores[part], refused = self._judge_chunk(first[part], second[part])
            refusals |= {start + row: reason for row, reason in sorted(refused.items())}
        return scores, refusals

    def _judge_chunk(self, first: Sequence[str], second: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
        pairs = prepare(first, second, self.card.languages)
        scores, rows = pairs.scores, np.flatnonzero(np.isnan(pairs.scores))
        if not len(rows):
            return scores, pairs.refusals
        encoded = self.features.encode(pairs.texts)
        too_long = self.features.too_long(encoded, pairs.a[rows], pairs.b[rows])
        refusals = pairs.refusals | {int(rows[place]): reason for place, reason in too_long.items()}
        scores[rows] = 0
        rows = np.delete(rows, list(too_long))
        if len(rows):
            logits = self.logits(encoded, pairs.a[rows], pairs.b[rows])
            if not np.isfinite(logits).all():
                raise SimtoolError(f"{self.name} gives scores that are not numbers: it is damaged. Train it again.")
            odds = self.card.scale * logits.astype(np.float64) + self.card.offset
            scores[rows] = np.minimum((0.5 + 0.5 * np.tanh(odds / 2)).round(4), _HIGHEST)
        return scores, refusals

    def logits(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The network's own output for pairs that the rules have prepared."""
        widths = encoded.widths[a], encoded.widths[b]
        return self._run("logits", lambda rows: self.features.collate(encoded, a[rows], b[rows]), *widths)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """A float32 vector of length 1 for each text, and zeros for an empty one."""
        if not self.has_vectors:
            raise SimtoolError(f"{self.name} has no sentence vectors: only compact models do.")
        return np.concatenate(
            [self._chunk_vectors(texts[start : start + _CHUNK]) for start in range(0, len(texts) or 1, _CHUNK)]
        )

    def _chunk_vectors(self, texts: Sequence[str]) -> np.ndarray:
        folded, too_long = fold_within_limit(texts)
        for reason in too_long.values():
            raise SimtoolError(f"{reason}. Split it into sentences.")
        folded, numbers = distinct(["", *folded])
        encoded = self.features.encode(["?", *folded[1:]])  # a stand-in for the empty text
        widths = encoded.widths
        vectors = self._run("vectors", lambda rows: self.features.collate_texts(encoded, rows), widths, widths * 0)
        vectors[0] = 0
        return vectors[numbers[1:]]

    def tokens(self, text: str) -> list[tuple[str, bool]]:
        """The text as the model sees it, and whether it knows each token."""
        folded = fold(text)
        return self.features.tokens(folded) if folded else []

    def _run(self, output: str, collate: Callable[[np.ndarray], Arrays], a: np.ndarray, b: np.ndarray) -> np.ndarray:
        positions = _GPU_POSITIONS if self.backend.on_gpu else self.features.POSITIONS
        batches = list(scoring_batches(a, b, positions, equal=self.card.export.get("integer_arithmetic", False)))
        results = self.backend.run(output, collate, batches)
        ordered = np.empty_like(results)
        ordered[np.concatenate(batches)] = results
        return ordered
