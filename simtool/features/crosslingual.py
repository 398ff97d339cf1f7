"""Inputs of `crosslingual`: each word's row and tag, and the strokes or Lao units of a batch's distinct words."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import ClassVar

import numpy as np

from simtool.errors import SimtoolError
from simtool.features.base import Arrays, Encoded, Material, State
from simtool.features.ragged import Ragged
from simtool.features.segmented import SegmentedFeatures, SegmentedSettings, numbered, spread
from simtool.features.settings import choice, number
from simtool.features.vocabulary import Vocabulary, frequent
from simtool.formats.vectors import read_vectors
from simtool.text.decompose import units
from simtool.text.fold import fold
from simtool.text.lao_words import CLUSTER
from simtool.text.script import has_chinese, has_lao, language
from simtool.text.tags import TAGS

SIDES = ("zh", "lo")
_TAG_ROWS = {tag: row for row, tag in enumerate(TAGS)}
_WEIGHTED_TAGS = ("NOUN", "VERB", "ADJ")
_PIECE = 25  # units; a longer word is read in pieces, so that it does not widen all the others
_LONGEST_PART = 12  # characters or Lao clusters, of a known word inside an unknown one


@dataclass(frozen=True)
class CrosslingualSettings(SegmentedSettings):
    epochs: int = 6
    batch: int = 128
    rate: float = 0.003
    schedule: str = "one-cycle"
    weight_decay: float = 0.05
    dropout: float = 0.3
    token_dropout: float = 0.1
    min_count: int = 3
    hidden: int = 50
    vocabulary: int = number(50_000, 0, 5_000_000)  # the first words of a vector file, known even if no row has them
    vectors: str = choice("auto", "frozen", "tuned")  # auto: frozen if both languages get --vectors
    filters: int = number(50, 1, 4096)
    cnn: bool = True
    attention: bool = True
    morphology: str = choice("both", "cnn", "bilstm", "none")
    zh_kernels: str = "6,7,8"
    lo_kernels: str = "4,5,6"
    pos: bool = True
    pos_weights: bool = True
    lexical: bool = True  # also show the classifier how close each word's nearest counterpart is

    def __post_init__(self) -> None:
        super().__post_init__()
        for side in SIDES:
            self.kernels(side)

    def kernels(self, side: str) -> list[int]:
        text = getattr(self, f"{side}_kernels")
        sizes = [int(size) if size.strip().isdecimal() else 0 for size in text.split(",")]
        if not all(1 <= size <= _PIECE for size in sizes):
            raise SimtoolError(f"{side}_kernels={text}: give widths from 1 to {_PIECE}, such as 4,5,6.")
        return sizes


def _side(text: str) -> str:
    return language(text) or "zh"


def _tag_shares(tags: Counter[str]) -> list[float]:
    return [round(tags[tag] / max(1, tags.total()), 4) if tag in _WEIGHTED_TAGS else 0.0 for tag in TAGS]


def _known_parts(word: str, known: Mapping[str, int]) -> Iterator[str]:
    """An unknown word as the longest known words in it, from the left, and what lies between them."""
    letters, rest, start = CLUSTER.findall(word), "", 0
    while start < len(letters):
        stops = range(min(len(letters), start + _LONGEST_PART), start, -1)
        stop = next((stop for stop in stops if "".join(letters[start:stop]) in known), None)
        if stop is None:
            rest, start = rest + letters[start], start + 1
        else:
            yield from filter(None, (rest, "".join(letters[start:stop])))
            rest, start = "", stop
    if rest:
        yield rest


class CrosslingualFeatures(SegmentedFeatures[CrosslingualSettings]):
    SETTINGS = CrosslingualSettings
    LANGUAGES = ("zh-lo",)
    AXES: ClassVar = {
        "tokens": ("pairs", None, "length", None),  # row, code, tag, and number among the side's distinct words
        "zh_pieces": ("zh_pieces", None),  # the number of its word, then its units
        "lo_pieces": ("lo_pieces", None),
    }

    def __init__(self, settings: CrosslingualSettings, state: State) -> None:
        super().__init__(settings, state)
        self.units = Vocabulary(state.get("units", ()))

    @classmethod
    def roles(cls, settings: CrosslingualSettings) -> tuple[str, ...]:
        return SIDES

    @classmethod
    def fitted(cls, settings: CrosslingualSettings, widths: Mapping[str, int]) -> CrosslingualSettings:
        if settings.vectors == "auto":
            settings = replace(settings, vectors="frozen" if len(widths) == len(SIDES) else "tuned")
        return super().fitted(settings, widths)

    @classmethod
    def learn(cls, settings: CrosslingualSettings, material: Material) -> State:
        if material.previous and settings.vectors == "frozen":  # a new word could learn no vector
            return material.previous
        state = cls.inherited(material)
        reader, counted = cls(settings, state), {side: Counter[tuple[str, str]]() for side in SIDES}
        for text in material.texts:
            counted[_side(text)].update(reader._tagged(text))
        tokens, shares, unit_counts = {}, {}, Counter[str]()
        for side, tagged in counted.items():
            words, tags = Counter[str](), Counter[str]()
            for (word, tag), count in tagged.items():
                words[word] += count
                tags[tag] += count
            known = state["tokens"].get(side, [])
            if side in material.vectors and settings.vocabulary:
                listed = read_vectors(material.vectors[side], key=fold, limit=settings.vocabulary).words
                known = [word for word in listed if language(word) in (side, None)]
            tokens[side], shares[side] = frequent(words, settings.min_count, known), _tag_shares(tags)
            unit_counts.update(chain.from_iterable(map(units, words)))
        learned = {"tokens": tokens, "units": frequent(unit_counts, 2, state.get("units", ()))}
        return {"tag_shares": shares} | state | learned

    def _tagged(self, text: str) -> list[tuple[str, str]]:
        return self._segmenter.tag(text) or self._keeping_all.tag(text)

    def _read(self, text: str) -> list[tuple[str, str]]:
        """The tagged words, with each unknown Chinese or Lao one divided into known ones as far as it can be."""
        known, found = self.vocabularies[_side(text)].rows, []
        for word, tag in self._tagged(text):
            if word in known or not (has_chinese(word) or has_lao(word)):
                found.append((word, tag))
            else:
                found += [(part, tag) for part in _known_parts(word, known)]
        return found

    def _pieces(self, words: Sequence[str]) -> Ragged:
        """For each word, the rows of its units in pieces of equal width."""
        ids = Ragged.of([self.units.ids(units(word)) for word in words])
        counts = -(-ids.lengths // _PIECE)
        starts = counts.cumsum() - counts
        pieces = np.zeros((counts.sum(), _PIECE), np.int64)
        pieces.ravel()[spread(starts * _PIECE, ids.lengths)[0]] = ids.values
        return Ragged(pieces, starts, counts)

    def encode(self, texts: Sequence[str]) -> Encoded:
        tags: list[int] = []

        def words_of(text: str) -> list[str]:
            tagged = self._read(text)
            tags.extend([_TAG_ROWS[tag] for _, tag in tagged])
            return [word for word, _ in tagged]

        words, codes = numbered(map(words_of, texts))
        rows = np.array([self.vocabularies[side].ids(words) for side in SIDES], np.int64)
        sides = np.repeat([SIDES.index(_side(text)) for text in texts], codes.lengths)
        values = np.stack([rows[sides, codes.values], codes.values + 1, np.array(tags, np.int64)], 1)
        return Encoded(texts, codes.lengths, {"tokens": replace(codes, values=values), "pieces": self._pieces(words)})

    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        tokens, pieces = super().collate(encoded, a, b)["tokens"], encoded.parts["pieces"]
        numbers, arrays = np.zeros((*tokens.shape[:3], 1), np.int64), {}
        for place, side in enumerate(SIDES):
            codes = tokens[:, place, :, 1]
            words, numbers[:, place, :, 0][codes > 0] = np.unique(codes[codes > 0] - 1, return_inverse=True)
            rows, owners = spread(pieces.starts[words], pieces.lengths[words])
            arrays[f"{side}_pieces"] = np.column_stack([owners, pieces.values[rows]])
        return arrays | {"tokens": np.concatenate([tokens, numbers], 3)}

    def tokens(self, text: str) -> list[tuple[str, bool]]:
        known = self.vocabularies[_side(text)].rows
        return [(word, word in known) for word, _ in self._read(text)]
