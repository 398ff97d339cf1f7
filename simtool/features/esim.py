"""Inputs of `esim`, and the settings of the layers that it shares with `lattice`."""

from dataclasses import dataclass

from simtool.features.segmented import SegmentedFeatures, SegmentedSettings, UnitSettings
from simtool.features.settings import choice


@dataclass(frozen=True)
class MatcherSettings(SegmentedSettings):
    epochs: int = 8
    batch: int = 128
    rate: float = 0.002
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    patience: int = 8
    dropout: float = 0.3
    attention: bool = True
    fusion: str = choice("esim", "attended")  # [p, p̂, p − p̂, p · p̂], or p̂ alone
    exact: bool = True  # tell the attention which tokens of the two texts are equal
    pooling: str = choice("both", "mean", "max")
    contrastive: bool = False  # also train the mean of a text's encoded states to pick out its match in the batch


@dataclass(frozen=True)
class ESIMSettings(MatcherSettings, UnitSettings):
    dim: int = 100
    unit: str = "char"


class ESIMFeatures(SegmentedFeatures[ESIMSettings]):
    SETTINGS = ESIMSettings
