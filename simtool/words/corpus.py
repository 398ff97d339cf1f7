"""Segmented text as word numbers on disk, so that it is read once and need not fit in memory."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from simtool.errors import SimtoolError
from simtool.terminal import log
from simtool.words.settings import default_min_count

END = -1  # follows each sentence
_MAX_SENTENCE = 1000  # longer lines are divided, since gensim drops what overflows its batch
_PASSAGE = 256  # the least number of words that stay together when the text is shuffled
_SEGMENT = "Put spaces between the words first, with `simtool segment`."


@dataclass(frozen=True)
class Corpus:
    words: list[str]  # the most frequent first
    counts: np.ndarray
    path: Path  # int32 word numbers and ENDs; its folder takes other scratch files too

    @property
    def size(self) -> int:
        return int(self.counts.sum())

    def noise(self) -> np.ndarray:
        """A table from which a uniform draw gives each word by its count to the power of 3/4."""
        shares = self.counts**0.75
        places = np.ceil(shares * (16 * len(shares) / shares.sum())).astype(np.int64)
        return np.repeat(np.arange(len(shares), dtype=np.int32), places)

    def chunks(self, length: int) -> Iterator[np.ndarray]:
        """Whole sentences, about `length` words at a time."""
        with self.path.open("rb") as file:
            rest = np.empty(0, np.int32)
            while data := file.read(4 * max(length, _MAX_SENTENCE + 1)):
                ids = np.concatenate([rest, np.frombuffer(data, np.int32)])
                cut = np.flatnonzero(ids == END)[-1] + 1
                rest = ids[cut:]
                yield ids[:cut]

    def thinned(self, length: int, sample: float, random: np.random.Generator) -> Iterator[np.ndarray]:
        """Chunks from which frequent words are dropped at random, by word2vec's rule."""
        ratio = (sample or 1) * self.size / self.counts
        chance = np.append(np.sqrt(ratio) + ratio, 1).astype(np.float32)  # the last is END's
        for ids in self.chunks(length):
            yield ids[random.random(len(ids), np.float32) < chance[ids]]


def build_corpus(lines: Iterable[str], folder: Path, min_count: int | None, seed: int) -> Corpus:
    """Number the words, drop the rare ones, and shuffle passages so that no source of text comes last."""
    raw = folder / "raw"
    words, counts, bounds = _spool(lines, raw)
    total = int(counts.sum())
    if not total:
        raise SimtoolError(f"the input has no line with two or more words. {_SEGMENT}")
    min_count = min_count or default_min_count(total)
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    if len(kept) < 2:
        raise SimtoolError(
            f"fewer than two words occur {min_count} or more times. Give more text, or lower --min-count."
        )
    corpus = Corpus([words[index] for index in kept], counts[kept], folder / "corpus")
    if corpus.size < total / 2:
        log.warning("Most of the text is words seen under %d times, which get no vector. %s", min_count, _SEGMENT)

    dropped = END - 1
    renumber = np.full(len(words) + 1, dropped, np.int32)
    renumber[kept], renumber[END] = np.arange(len(kept)), END
    passages = list(pairwise([*bounds[: -1 : len(bounds) // 100_000 + 1], bounds[-1]]))  # few enough seeks for any disk
    with raw.open("rb", buffering=0) as source, corpus.path.open("wb") as out:
        for index in np.random.default_rng(seed).permutation(len(passages)):
            start, stop = passages[index]
            source.seek(start)
            ids = renumber[np.frombuffer(source.read(stop - start), np.int32)]
            out.write(ids[ids != dropped].tobytes())
    raw.unlink()
    return corpus


def _spool(lines: Iterable[str], path: Path) -> tuple[list[str], np.ndarray, list[int]]:
    """Write word numbers. Return the words, their counts and the byte offsets between passages."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    passage, bounds = array("i"), [0]
    with path.open("wb") as out:
        for line in lines:
            words = line.split()
            for start in range(0, len(words) - 1, _MAX_SENTENCE):  # a word alone has no context to learn from
                passage.extend(map(numbers.__getitem__, words[start : start + _MAX_SENTENCE]))
                passage.append(END)
                if len(passage) >= _PASSAGE:
                    bounds.append(bounds[-1] + out.write(passage))
                    del passage[:]
        bounds.append(bounds[-1] + out.write(passage))
    counts = np.zeros(len(numbers) + 1, np.int64)  # the last is END's
    with path.open("rb") as file:
        while data := file.read(1 << 22):
            np.add.at(counts, np.frombuffer(data, np.int32), 1)
    return list(numbers), counts[:END], bounds
