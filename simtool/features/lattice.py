"""Inputs of `lattice`: the characters, and flat lists of the words and senses that start at each step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from simtool.features.base import Arrays, Encoded, Material, State
from simtool.features.esim import MatcherSettings
from simtool.features.ragged import Ragged
from simtool.features.segmented import SegmentedFeatures, spread, with_width
from simtool.features.settings import number
from simtool.formats.lexicon import read_lexicon
from simtool.terminal import log
from simtool.text.fold import fold
from simtool.text.lattice import WordMatcher
from simtool.text.negation import is_negator
from simtool.text.segment import Unit

SPARE = 2  # rows after the words and the senses: a graph traced on fewer would take their number as fixed


@dataclass(frozen=True)
class LatticeSettings(MatcherSettings):
    dim: int = 100
    word_dim: int = number(200, 1, 4096)
    lattice: bool = True  # off: a plain LSTM over the characters
    senses: bool = True  # off: one cell for each word
    longest_word: int = number(12, 2, 100)  # characters; a longer word of the lexicon gets no cell


def _sense_counts(settings: LatticeSettings, material: Material) -> dict[str, int]:
    """The words that this material brings, and how many senses each has."""
    if material.lexicon:
        entries = read_lexicon(material.lexicon)
    else:
        from simtool.words.lexicon import build_lexicon

        entries = build_lexicon(material.texts, words=material.words, min_count=settings.min_count)
        if not material.previous:
            log.info("no --lexicon: built one from the training texts. It has no senses")
    counts = dict.fromkeys(material.words, 0) | {fold(entry.word): len(entry.senses) for entry in entries}
    stop_words = {word for word in material.stop_words if not is_negator(word)}
    return {word.replace(" ", ""): count * settings.senses for word, count in counts.items() if word not in stop_words}


class LatticeFeatures(SegmentedFeatures[LatticeSettings]):
    """The encoder reads the batch's N texts longest first, and a step is a place in them."""

    SETTINGS = LatticeSettings
    RESOURCES = ("words", "stop_words", "lexicon")
    AXES: ClassVar = SegmentedFeatures.AXES | {
        "order": ("texts", None),  # into the encoder's order, and back
        "words": ("words", None),  # its last character as step × N + text; its slot in the window
        "senses": ("senses", None),  # its row in the table; its text; its word among those of the step
        "host_steps": ("length", None),  # unfinished texts; the first word and their number; likewise the senses
        "host_window": ("window",),  # only its length counts: how many steps ahead a word can end
    }

    def __init__(self, settings: LatticeSettings, state: State) -> None:
        super().__init__(settings, state)
        self._lexicon: dict[str, int] = dict(state.get("lexicon", ()))
        self._matcher = WordMatcher(list(self._lexicon))
        self._cells = np.array([max(1, count) for count in self._lexicon.values()], np.int64)
        self._first_rows = 1 + self._cells.cumsum() - self._cells
        self.sense_rows = 1 + int(self._cells.sum())

    @classmethod
    def unit(cls, settings: LatticeSettings) -> Unit:
        return Unit.char

    @classmethod
    def roles(cls, settings: LatticeSettings) -> tuple[str, ...]:
        return ("word", "char") if settings.lattice else ("char",)

    @classmethod
    def fitted(cls, settings: LatticeSettings, widths: Mapping[str, int]) -> LatticeSettings:
        for role, width in widths.items():
            settings = with_width(settings, "dim" if role == "char" else "word_dim", [width])
        return settings

    @classmethod
    def learn(cls, settings: LatticeSettings, material: Material) -> State:
        state = super().learn(settings, material)
        lexicon = dict(state.get("lexicon", ()))
        if settings.lattice:
            own = replace(material, words=state["words"], stop_words=state["stop_words"])
            for word, count in _sense_counts(settings, own).items():
                if 2 <= len(word) <= settings.longest_word:
                    lexicon.setdefault(word, count)
        return state | {"lexicon": [[word, count] for word, count in lexicon.items()]}

    def cut(self, text: str) -> list[str]:
        return list("".join(super().cut(text)))

    def encode(self, texts: Sequence[str]) -> Encoded:
        kept = ["".join(self.cut(text)) for text in texts]
        encoded = self.encode_tokens(texts, kept)
        starts, ends, words = np.array(self._matcher.find("\n".join(kept)), np.int64).reshape(-1, 3).T
        text_starts = encoded.parts["tokens"].starts + np.arange(len(texts))
        owners = text_starts.searchsorted(starts, "right") - 1
        counts = np.bincount(owners, minlength=len(texts))
        edges = np.stack([starts - text_starts[owners], ends - starts - 1, words], 1)
        encoded.parts["words"] = Ragged(edges, counts.cumsum() - counts, counts)
        return encoded

    def collate(self, encoded: Encoded, a: np.ndarray, b: np.ndarray) -> Arrays:
        arrays, edges = super().collate(encoded, a, b), encoded.parts["words"]
        length, rows = arrays["tokens"].shape[2], np.stack([a, b], 1).ravel()
        order = (-encoded.widths[rows]).argsort(kind="stable")
        rows = rows[order]
        places, texts = spread(edges.starts[rows], edges.lengths[rows])
        by_step = edges.values[places, 0].argsort(kind="stable")
        (steps, ahead, words), texts = edges.values[places[by_step]].T, texts[by_step]
        window = int(ahead.max(initial=SPARE + 1))
        sense_rows, owners = spread(self._first_rows[words], self._cells[words])
        word_counts, sense_counts = (np.bincount(found, minlength=length) for found in (steps, steps[owners]))
        first_words, first_senses = word_counts.cumsum() - word_counts, sense_counts.cumsum() - sense_counts
        unfinished = len(rows) - np.bincount(encoded.widths[rows]).cumsum()[:length]

        def table(*columns: np.ndarray) -> np.ndarray:
            return np.concatenate([np.stack(columns, 1), np.zeros((SPARE, len(columns)), np.int64)])

        return arrays | {
            "order": np.stack([order, order.argsort()], 1),
            "words": table((steps + ahead) * len(rows) + texts, texts * window + ahead - 1),
            "senses": table(sense_rows, texts[owners], owners - first_words[steps[owners]]),
            "host_steps": np.stack([unfinished, first_words, word_counts, first_senses, sense_counts], 1),
            "host_window": np.zeros(window, np.int64),
        }

    def tables(self) -> dict[str, Mapping[str, int]]:
        names = (
            name
            for word, count in self._lexicon.items()
            for name in [f"{word}#{sense}" for sense in range(1, count + 1)] or [word]
        )
        return super().tables() | {"word": {name: row for row, name in enumerate(names, 1)}}
