"""Batches of rows of similar length, so that little of a batch is padding."""

from collections.abc import Iterator

import numpy as np

_CELLS = 1 << 22  # of one batch's attention matrices, which grow with the product of the lengths
_TRAINING_WIDTH = 256  # a training batch of longer pairs than this holds fewer of them


def scoring_batches(a: np.ndarray, b: np.ndarray, positions: int, *, equal: bool) -> Iterator[np.ndarray]:
    """Row numbers, given each side's widths. With `equal`, the rows of a batch have the very same widths."""
    keys = (a.astype(np.int64) << 20 | b) if equal else (np.maximum(a, b).astype(np.int64) << 20 | np.minimum(a, b))
    order = keys.argsort(kind="stable")
    keys = keys[order]
    start = 0
    while start < len(order):
        first = order[start]
        stop = start + max(1, positions // max(1, int(a[first] + b[first])))
        if equal:
            stop = min(stop, int(keys.searchsorted(keys[start], "right")))
        rows = order[start:stop]
        wide_a, wide_b = np.maximum.accumulate(a[rows]), np.maximum.accumulate(b[rows])
        count = np.arange(1, len(rows) + 1)
        fits = (count * (wide_a + wide_b) <= positions) & (count * wide_a * wide_b <= _CELLS)
        rows = rows[: max(1, int(fits.sum()))]
        yield rows
        start += len(rows)


def training_batches(a: np.ndarray, b: np.ndarray, size: int, rng: "np.random.Generator") -> list[np.ndarray]:
    """Shuffled batches, given each side's widths. These are blurred, or each batch would hold one kind of pair."""
    first, second = (widths * rng.uniform(0.93, 1.07, len(widths)) for widths in (a, b))
    shelves = np.empty(len(a), np.int64)
    shelves[second.argsort()] = np.arange(len(a)) // (size * max(1, round((len(a) / size) ** 0.4)))
    batches = []
    for rows in np.split(np.lexsort((first, shelves)), range(size, len(a), size)):
        parts = -(-int(a[rows].max() + b[rows].max()) // _TRAINING_WIDTH)
        batches += np.array_split(rows, min(len(rows), parts))
    return [batches[number] for number in rng.permutation(len(batches))]
