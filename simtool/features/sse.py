"""Inputs of `sse`: the tokens, and two classic measures of how alike the texts are."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from simtool.features.base import Arrays, Encoded
from simtool.features.segmented import SegmentedFeatures, UnitSettings
from simtool.features.settings import choice, number


@dataclass(frozen=True)
class SSESettings(UnitSettings):
    epochs: int = 5
    batch: int = 128
    rate: float = 0.002
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    dropout: float = 0.2
    hidden: int = 96
    encoder: str = choice("stacked", "bilstm", "lstm", "cnn")
    features: bool = True  # the cosine and the edit distance
    dense: int = number(256, 1, 8192)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The product of two texts' token counts, from their codes."""
    return ((first[:, :, None] == second[:, None]).sum(2) * (first > 0)).sum(1)


class SSEFeatures(SegmentedFeatures[SSESettings]):
    SETTINGS = SSESettings
    AXES: ClassVar = SegmentedFeatures.AXES | {"likeness": ("pairs", None)}

    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        arrays = super().collate(encoded, a, b)
        first, second = arrays["tokens"][..., 1].swapaxes(0, 1)
        cosine = _dot(first, second) / np.sqrt(_dot(first, first) * _dot(second, second))
        texts = ([encoded.texts[row] for row in side.tolist()] for side in (a, b))
        distance = cpdist(*texts, scorer=Levenshtein.normalized_distance)
        return arrays | {"likeness": np.stack([cosine, distance], 1, dtype=np.float32)}
