"""What every architecture's features provide. Nothing here needs torch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from simtool.features.ragged import Ragged
from simtool.features.settings import Settings

S = TypeVar("S", bound=Settings)
Arrays = dict[str, np.ndarray]
State = dict[str, Any]  # JSON: all that the features need to be rebuilt on another machine


@dataclass(frozen=True)
class Encoded:
    """Many texts, ready to be cut into batches."""

    texts: Sequence[str]
    widths: np.ndarray  # the positions that each text takes in a batch
    parts: dict[str, Ragged]


@dataclass(frozen=True)
class Material:
    """What features are learned from."""

    texts: Sequence[str]  # distinct and folded
    words: Sequence[str] = ()  # the user's, folded
    stop_words: Sequence[str] = ()
    lexicon: Path | None = None
    vectors: Mapping[str, Path] = field(default_factory=dict)  # by role
    previous: State | None = None  # with --from: its tables must keep their rows, and may grow at the end


class Features(ABC, Generic[S]):
    """Turns folded, non-empty texts into a network's inputs. For Chinese–Lao, side `a` is the Chinese one."""

    SETTINGS: ClassVar[type[Settings]]
    LANGUAGES: ClassVar[tuple[str, ...]] = ("zh",)
    RESOURCES: ClassVar[tuple[str, ...]] = ()  # which of words, stop_words and lexicon `learn` uses
    AXES: ClassVar[dict[str, tuple[str | None, ...]]]  # for each input, a name for each axis that varies
    TEXT_AXES: ClassVar[dict[str, tuple[str | None, ...]]] = {}  # the same for `collate_texts`
    POSITIONS: ClassVar[int] = 2048  # to a batch when scoring on a CPU: few enough to stay in its cache
    # True if `collate` pads to the widest of `Encoded.widths`. Batches of equal widths then give a row the same
    # shapes wherever it stands, which integer arithmetic needs: rounding would magnify the least difference.
    FIXED_WIDTHS: ClassVar[bool] = False

    def __init__(self, settings: S, state: State) -> None:
        self.settings = settings
        self.state = state

    @classmethod
    def roles(cls, settings: S) -> tuple[str, ...]:
        """The roles that `--vectors` can fill. A file given without a role takes the first."""
        return ()

    @classmethod
    def fitted(cls, settings: S, widths: Mapping[str, int]) -> S:
        """The settings, with embedding sizes taken from the vector files given for each role."""
        return settings

    @classmethod
    @abstractmethod
    def learn(cls, settings: S, material: Material) -> State: ...

    @abstractmethod
    def encode(self, texts: Sequence[str]) -> Encoded: ...

    @abstractmethod
    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        """The inputs for the pairs of texts numbered `a` and `b`."""

    def collate_texts(self, encoded: Encoded, rows: np.ndarray) -> Arrays:
        """The inputs for sentence vectors, where the network has them."""
        raise NotImplementedError

    @abstractmethod
    def tokens(self, text: str) -> list[tuple[str, bool]]:
        """The text as the network sees it, and whether each token is known."""

    @abstractmethod
    def tables(self) -> dict[str, Mapping[str, int]]:
        """For each role, the known tokens and their rows in the network's table of that role."""

    def too_long(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> dict[int, str]:
        """The pairs that the network cannot read whole, each with the reason."""
        return {}
