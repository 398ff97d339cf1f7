"""What the architectures that read segmented text share: the segmenter, the vocabulary and the layout of a batch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import ClassVar, TypeVar

import numpy as np

from simtool.errors import SimtoolError
from simtool.features.base import Arrays, Encoded, Features, Material, State
from simtool.features.ragged import Ragged
from simtool.features.settings import Settings, choice, number
from simtool.features.vocabulary import Vocabulary, frequent
from simtool.text.segment import Segmenter, Unit


@dataclass(frozen=True)
class SegmentedSettings(Settings):
    dim: int = number(300, 1, 4096)  # of a token's vector
    hidden: int = number(200, 1, 4096)  # of an LSTM, in each direction
    min_count: int = number(2, 1, 1_000_000)  # a rarer token is unknown
    token_dropout: float = number(0.02, 0, 0.9)  # the share of the vocabulary that a training batch takes as unknown


@dataclass(frozen=True)
class UnitSettings(SegmentedSettings):
    unit: str = choice("word", "char")


S = TypeVar("S", bound=SegmentedSettings)


def numbered(texts: Iterable[Sequence[str]]) -> tuple[list[str], Ragged]:
    """The distinct tokens, and each text as their numbers."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    ragged = Ragged.of([list(map(numbers.__getitem__, tokens)) for tokens in texts])
    return list(numbers), ragged


def spread(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the places in some ranges, one range after another, and the number of the range that each is in."""
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return np.arange(len(owners)) + (starts - lengths.cumsum() + lengths)[owners], owners


def with_width(settings: S, key: str, widths: Iterable[int]) -> S:
    """The settings, with `key` at the width of the vector files that fill its tables."""
    found = sorted(set(widths))
    if len(found) > 1:
        raise SimtoolError(
            f"--vectors: the files have {found[0]} and {found[1]} dimensions. Train both with one --dim."
        )
    return settings.changed(f"{key}={width}" for width in found)


class SegmentedFeatures(Features[S]):
    """`tokens` is [pairs, 2 sides, length, 2]: each token's row, and a code that only equal tokens share."""

    RESOURCES: ClassVar[tuple[str, ...]] = ("words", "stop_words")
    AXES: ClassVar = {"tokens": ("pairs", None, "length", None)}
    POSITIONS = 1024

    def __init__(self, settings: S, state: State) -> None:
        super().__init__(settings, state)
        self._segmenter = Segmenter(self.unit(settings), state["words"], state["stop_words"])
        self._keeping_all = Segmenter(self.unit(settings), state["words"])  # for a text of nothing but stop words
        self.vocabularies = {role: Vocabulary(tokens) for role, tokens in state["tokens"].items()}

    @classmethod
    def unit(cls, settings: S) -> Unit:
        return Unit(settings.unit) if isinstance(settings, UnitSettings) else Unit.word

    @classmethod
    def roles(cls, settings: S) -> tuple[str, ...]:
        return (cls.unit(settings).value,)

    @classmethod
    def fitted(cls, settings: S, widths: Mapping[str, int]) -> S:
        return with_width(settings, "dim", widths.values())

    @staticmethod
    def inherited(material: Material) -> State:
        """The state that learning adds to."""
        return material.previous or {"words": [*material.words], "stop_words": [*material.stop_words], "tokens": {}}

    @classmethod
    def learn(cls, settings: S, material: Material) -> State:
        state, role = cls.inherited(material), cls.unit(settings).value
        if material.previous and role not in state["tokens"]:
            raise SimtoolError("--set cannot change the unit of a trained model. Train a new one with --model.")
        counts = Counter(chain.from_iterable(map(cls(settings, state).cut, material.texts)))
        return state | {"tokens": {role: frequent(counts, settings.min_count, state["tokens"].get(role, ()))}}

    @property
    def vocabulary(self) -> Vocabulary:
        return self.vocabularies[self.unit(self.settings)]

    def cut(self, text: str) -> list[str]:
        return self._segmenter.cut(text) or self._keeping_all.cut(text)

    def encode(self, texts: Sequence[str]) -> Encoded:
        return self.encode_tokens(texts, map(self.cut, texts))

    def encode_tokens(self, texts: Sequence[str], cut: Iterable[Sequence[str]]) -> Encoded:
        tokens, codes = numbered(cut)
        rows = np.array(self.vocabulary.ids(tokens), np.int64)[codes.values]
        return Encoded(texts, codes.lengths, {"tokens": replace(codes, values=np.stack([rows, codes.values + 1], 1))})

    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        block = encoded.parts["tokens"].padded(np.stack([a, b], 1).ravel())
        return {"tokens": block.reshape(len(a), 2, *block.shape[1:])}

    def tokens(self, text: str) -> list[tuple[str, bool]]:
        return [(token, token in self.vocabulary.rows) for token in self.cut(text)]

    def tables(self) -> dict[str, Mapping[str, int]]:
        return {role: vocabulary.rows for role, vocabulary in self.vocabularies.items()}
