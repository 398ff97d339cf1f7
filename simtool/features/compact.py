"""Inputs of `compact`: for each unit its row, the row of the bigram that it starts, and its code."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import ClassVar

import numpy as np

from simtool.features.base import Arrays, Encoded, Features, Material, State
from simtool.features.settings import Settings, choice, number
from simtool.features.units import KIND_SHIFT, Characters, Subwords
from simtool.features.vocabulary import frequent
from simtool.text.script import has_lao

BUCKETS = 64  # rows for unknown units, for each of the three kinds of unit
FIRST = 1 + 3 * BUCKETS
_PLANE = 1 << 16
_ROW_BITS = 20  # a bigram's key holds the rows of its two units
_MOST_CELLS = 5120**2
_MIN_BIGRAM_COUNT = 8


@dataclass(frozen=True)
class CompactSettings(Settings):
    epochs: int = 4
    batch: int = 256
    rate: float = 0.003
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    dropout: float = 0.0
    unit: str = choice("auto", "char", "subword")  # auto: subwords if there is Lao
    subwords: int = number(16_000, 300, 500_000)
    units: int = number(30_000, 1, 500_000)  # the most that get a row of their own
    bigrams: int = number(0, 0, 2_000_000)  # likewise
    unit_dropout: float = number(0.03, 0, 0.9)  # the share of units that a training batch takes as unknown
    bigram_dropout: float = number(0.2, 0, 0.95)
    width: int = number(128, 4, 2048)
    layers: int = number(2, 1, 16)  # convolutions before the texts meet
    rounds: int = number(1, 1, 8)  # of attention, fusion and convolution
    vector: int = number(128, 2, 2048)


def _unknown_rows(codes: np.ndarray) -> np.ndarray:
    return 1 + (codes >> KIND_SHIFT) * BUCKETS + codes % BUCKETS


def _bigram_keys(rows: np.ndarray) -> np.ndarray:
    return rows[:-1].astype(np.int64) << _ROW_BITS | rows[1:]


def _widths(lengths: np.ndarray) -> np.ndarray:
    """Lengths rounded up to even numbers, and from 16 on to four steps in each doubling."""
    step = np.maximum(2, 1 << np.maximum(0, np.frexp(lengths - 1)[1] - 3))
    return np.maximum(4, -(-lengths // step) * step)


class _Lookup:
    """Keys to row numbers, many at once. A key that is not there gives 0."""

    def __init__(self, keys: Sequence[int], first: int) -> None:
        array = np.array([*keys, np.iinfo(np.int64).max])
        order = array.argsort()
        self._keys, self._rows = array[order], (order + first).astype(np.int32)

    def __call__(self, keys: np.ndarray) -> np.ndarray:
        places = self._keys.searchsorted(keys)
        return np.where(self._keys[places] == keys, self._rows[places], 0)


def _splitter(state: State) -> Characters:
    return Subwords(state["subwords"]) if state["subwords"] else Characters()


class CompactFeatures(Features[CompactSettings]):
    SETTINGS = CompactSettings
    LANGUAGES = ("zh", "zh-lo")
    AXES: ClassVar = {"a": ("pairs", "a", None), "b": ("pairs", "b", None)}
    TEXT_AXES: ClassVar = {"text": ("texts", "text", None)}
    FIXED_WIDTHS = True

    def __init__(self, settings: CompactSettings, state: State) -> None:
        super().__init__(settings, state)
        self._splitter = _splitter(state)
        codes = np.array([self._splitter.code(unit) for unit in state["units"]], np.int64)
        self._units, self._bigrams = _Lookup(codes.tolist(), FIRST), _Lookup(state["bigrams"], 1)
        self._plane = _unknown_rows(np.arange(_PLANE, dtype=np.int32))  # a plain table for the usual codes
        self._plane[codes[codes < _PLANE]] = FIRST + np.flatnonzero(codes < _PLANE)
        self._plane[0] = 0
        self.unit_rows, self.bigram_rows = FIRST + len(codes), 1 + len(state["bigrams"])

    @classmethod
    def roles(cls, settings: CompactSettings) -> tuple[str, ...]:
        return ("char",)

    @classmethod
    def learn(cls, settings: CompactSettings, material: Material) -> State:
        texts, state = material.texts, material.previous
        if state is None:
            subwords = settings.unit == "subword" or (settings.unit == "auto" and any(map(has_lao, texts)))
            model = Subwords.learn(texts, settings.subwords) if subwords else None
            state = {"subwords": model, "units": [], "bigrams": []}
        splitter = _splitter(state)
        stream = splitter.codes(texts).values
        codes, counts = np.unique(stream[stream > 0], return_counts=True)
        counted = Counter(dict(zip(splitter.names(texts, codes.tolist()), counts.tolist(), strict=True)))
        state = state | {"units": frequent(counted, 2, state["units"])[: len(state["units"]) + settings.units]}
        if material.previous is None and settings.bigrams:
            rows = cls(settings, state)._rows(stream)
            keys, counts = np.unique(_bigram_keys(rows)[np.minimum(rows[:-1], rows[1:]) >= FIRST], return_counts=True)
            common = (-counts).argsort(kind="stable")[: settings.bigrams]
            state["bigrams"] = np.sort(keys[common[counts[common] >= _MIN_BIGRAM_COUNT]]).tolist()
        return state

    def _rows(self, codes: np.ndarray) -> np.ndarray:
        rows = self._plane.take(codes, mode="clip")
        beyond = np.flatnonzero(codes >= _PLANE)
        known = self._units(codes[beyond])
        rows[beyond] = np.where(known > 0, known, _unknown_rows(codes[beyond]))
        return rows

    def encode(self, texts: Sequence[str]) -> Encoded:
        codes = self._splitter.codes(texts)
        units = np.zeros((len(codes.values), 3), np.int32)
        units[:, 0] = rows = self._rows(codes.values)
        units[:-1, 1] = self._bigrams(_bigram_keys(rows))
        units[:, 2] = codes.values
        return Encoded(texts, _widths(codes.lengths), {"units": replace(codes, values=units)})

    def _padded(self, encoded: Encoded, rows: np.ndarray) -> np.ndarray:
        return encoded.parts["units"].padded(rows, int(encoded.widths[rows].max()))

    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        return {"a": self._padded(encoded, a), "b": self._padded(encoded, b)}

    def collate_texts(self, encoded: Encoded, rows: np.ndarray) -> Arrays:
        return {"text": self._padded(encoded, rows)}

    def too_long(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> dict[int, str]:
        """Subwords spell an unknown character in up to four bytes, and attention grows with both texts' units."""
        rows = np.flatnonzero(encoded.widths[a] * encoded.widths[b] > _MOST_CELLS).tolist()
        return dict.fromkeys(rows, "both texts are long, and mostly of characters that the model does not know")

    def tokens(self, text: str) -> list[tuple[str, bool]]:
        codes = self._splitter.codes([text]).values[:-1]
        known = (self._rows(codes) >= FIRST) | (codes >> KIND_SHIFT == 2)  # any number is compared by its value
        return list(zip(self._splitter.names([text], codes.tolist()), known.tolist(), strict=True))

    def tables(self) -> dict[str, Mapping[str, int]]:
        units = dict(enumerate(self.state["units"], FIRST))
        bigrams = (units[key >> _ROW_BITS] + units[key % (1 << _ROW_BITS)] for key in self.state["bigrams"])
        return {"char": {unit: row for row, unit in units.items()}, "bigram": dict(zip(bigrams, count(1)))}
