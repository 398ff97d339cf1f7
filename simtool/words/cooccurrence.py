"""Sparse counts of the words that occur near each other, summed on disk."""

from pathlib import Path

import numpy as np
from scipy.sparse import coo_array

from simtool.terminal import progress
from simtool.words.corpus import END, Corpus
from simtool.words.kernels import kernel, side_by_side
from simtool.words.settings import Settings

CELL = np.dtype([("row", np.int32), ("column", np.int32), ("count", np.float32)])
_CHUNK_PAIRS = 1 << 22  # counted at a time by one thread
_BUCKET_PAIRS = 1 << 23  # summed at a time by one thread
_NOISE_COUNT = 0.1


def count_cooccurrences(corpus: Corpus, settings: Settings) -> list[Path]:
    """Files of CELLs in random order. Each pair of words is in one cell, with row <= column.

    For each pair in the text, `settings.negatives` random pairs count a little. Without them GloVe never learns
    which words do not meet, and in a small corpus that is much of what there is to know.
    """
    shape = len(corpus.words), len(corpus.words)
    pairs_per_word, noise = settings.window * (1 + settings.negatives), corpus.noise()
    buckets = [
        corpus.path.with_name(f"cells-{number}") for number in range(corpus.size * pairs_per_word // _BUCKET_PAIRS + 1)
    ]

    def count(job: tuple[int, np.ndarray]) -> list[np.ndarray]:
        number, ids = job
        met = _pairs(ids, settings.window, np.empty(len(ids) * settings.window, CELL))
        drawn = np.random.default_rng([settings.seed, number, 1]).choice(noise, (2, len(met) * settings.negatives))
        cells = _summed(np.concatenate([met, _cells(drawn.min(axis=0), drawn.max(axis=0), _NOISE_COUNT)]), shape)
        homes = (cells["row"] + cells["column"]) % len(buckets)
        ends = np.bincount(homes, minlength=len(buckets)).cumsum()
        return np.split(cells[homes.astype(np.min_scalar_type(len(buckets))).argsort(kind="stable")], ends[:-1])

    def merge(number: int) -> None:
        cells = _summed(np.fromfile(buckets[number], CELL), shape)
        buckets[number].write_bytes(
            cells.take(np.random.default_rng([settings.seed, number]).permutation(len(cells))).data
        )

    length = _CHUNK_PAIRS // pairs_per_word
    chunks = corpus.thinned(length, settings.sample, np.random.default_rng(settings.seed))
    with progress("Counting", corpus.size // length + 1 + len(buckets)) as advance:
        for parts in side_by_side(count, enumerate(chunks), settings.threads):
            for bucket, part in zip(buckets, parts, strict=True):
                with bucket.open("ab") as out:
                    out.write(part.data)
            advance(1)
        for _ in side_by_side(merge, range(len(buckets)), settings.threads):
            advance(1)
    return buckets


@kernel
def _pairs(ids: np.ndarray, window: int, cells: np.ndarray) -> np.ndarray:
    """A cell for each two words of a sentence within the window, which counts from 1 down to 1/window."""
    used = 0
    for left in range(len(ids)):
        for right in range(left + 1, left + window + 1):
            if ids[left] == END or ids[right] == END:
                break
            cell = cells[used]
            cell["row"], cell["column"] = min(ids[left], ids[right]), max(ids[left], ids[right])
            cell["count"] = 1 - (right - left - 1) / window
            used += 1
    return cells[:used]


def _summed(cells: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    matrix = coo_array((cells["count"], (cells["row"], cells["column"])), shape).tocsr().tocoo()
    return _cells(matrix.row, matrix.col, matrix.data)


def _cells(rows: np.ndarray, columns: np.ndarray, counts: np.ndarray | float) -> np.ndarray:
    cells = np.empty(len(rows), CELL)
    cells["row"], cells["column"], cells["count"] = rows, columns, counts
    return cells
