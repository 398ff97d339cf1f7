"""Splits in which texts that are joined by matches, or by a group, stay on one side."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from simtool.errors import SimtoolError
from simtool.formats.labels import LabelledPairs
from simtool.terminal import log
from simtool.text.fold import fold_all


def components(first_ids: ArrayLike, second_ids: ArrayLike, matches: ArrayLike, size: int) -> np.ndarray:
    """For each id below `size`, the lowest id that a chain of matches joins it to. `matches` is a mask of the rows."""
    joined = np.asarray(matches, bool)
    left, right = np.asarray(first_ids, np.int64)[joined], np.asarray(second_ids, np.int64)[joined]
    roots = np.arange(size)
    while len(left):
        # Hook each root under its lowest neighbour, then flatten the trees: a logarithmic number of rounds.
        np.minimum.at(roots, np.maximum(left, right), np.minimum(left, right))
        while not np.array_equal(above := roots[roots], roots):
            roots = above
        left, right = roots[left], roots[right]
        apart = left != right
        left, right = left[apart], right[apart]
    return roots


def number_texts(*columns: Sequence[str]) -> tuple[list[np.ndarray], int]:
    """Columns of equal length as ids, with equal texts sharing one, and the number of ids."""
    ids: dict[str, int] = {}
    numbered = np.fromiter((ids.setdefault(text, len(ids)) for text in chain(*columns)), np.int64)
    return list(numbered.reshape(len(columns), len(columns[0]))), len(ids)


def _units(
    first: Sequence[str], second: Sequence[str], matches: np.ndarray, groups: Sequence[str] | None
) -> np.ndarray:
    """For each row, the number of the set of rows that it must stay with. A non-match follows its first text."""
    (left, right), size = number_texts(first, second)
    ends, others, joined = left, right, matches
    if groups is not None:
        (group_ids,), group_count = number_texts(groups)
        grouped = np.fromiter((bool(group.strip()) for group in groups), bool, len(groups))
        ends, others = np.append(left, left), np.append(right, group_ids + size)
        joined, size = np.append(matches, grouped), size + group_count
    return np.unique(components(ends, others, joined, size)[left], return_inverse=True)[1]


def _deal(counts: np.ndarray, shares: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """A part for each unit. `counts` holds a unit's non-matches and matches, and each part wants its share of both."""
    sizes = counts.sum(axis=1)
    totals = np.maximum(counts.sum(axis=0), 1)
    room = shares[:, None] * counts.sum(axis=0)
    parts = np.zeros(len(counts), np.int64)
    order = generator.permutation(len(counts))
    # Large units go one by one, the largest first, each to a part drawn by the room that it has for them.
    large = sizes[order] > shares[shares > 0].min() * sizes.sum() / 200
    for unit in order[large][np.argsort(-sizes[order[large]], kind="stable")]:
        mix = counts[unit] / totals
        space = room @ mix
        fits = np.where((room >= counts[unit])[:, counts[unit] > 0].all(axis=1), space, 0)
        parts[unit] = (
            generator.choice(len(shares), p=fits / fits.sum())
            if fits.any()
            else np.argmax(np.where(shares > 0, space, -np.inf))
        )
        room[parts[unit]] -= counts[unit]
    # The small ones fill what is left, in runs of the shuffled order: mixed units, then those of one class.
    small = order[~large]
    for classes in ([True, True], [False, True], [True, False]):
        units = small[((counts[small] > 0) == classes).all(axis=1)]
        space = np.maximum(room[:, classes].sum(axis=1), 0) + shares * 1e-9
        middles = np.cumsum(sizes[units]) - sizes[units] / 2
        parts[units] = np.searchsorted(np.cumsum(space) / space.sum() * sizes[units].sum(), middles)
        np.subtract.at(room, parts[units], counts[units])
    return parts


def _share_classes(parts: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> None:
    """Give a part that lacks a class the smallest unit with it that another part can spare. Larger parts come first."""
    sizes = counts.sum(axis=1)
    for part in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]:
        for label in (1, 0):
            if counts[parts == part, label].any():
                continue
            held = np.stack([np.bincount(parts, column, len(shares)) for column in counts.T], axis=1)
            spare = ((held[parts] > counts) | (counts == 0)).all(axis=1) | (shares[parts] < shares[part])
            offered = np.flatnonzero(
                spare & (counts[:, label] > 0) & (sizes <= max(sizes.sum() / 2, shares[part] * sizes.sum()))
            )
            if len(offered):
                parts[offered[np.argmin(sizes[offered])]] = part


def assign_parts(
    first: Sequence[str],
    second: Sequence[str],
    labels: ArrayLike,
    shares: Sequence[float],
    *,
    groups: Sequence[str] | None = None,
    seed: int,
) -> np.ndarray:
    """The number of each row's part, for folded texts. Each part gets about its share of each class.

    A part can come out small or empty when most rows are joined together: the caller checks what it needs.
    """
    matches = np.asarray(labels) >= 0.5
    if not len(matches):
        return np.zeros(0, np.int64)
    units = _units(first, second, matches, groups)
    counts = np.bincount(2 * units + matches, minlength=2 * (units.max() + 1)).reshape(-1, 2)
    wanted = np.asarray(shares, np.float64) / sum(shares)
    parts = _deal(counts, wanted, np.random.default_rng(seed))
    _share_classes(parts, counts, wanted)
    return parts[units]


def split(
    pairs: LabelledPairs, dev_share: float = 0.1, test_share: float | None = None, *, seed: int = 0
) -> list[np.ndarray]:
    """The row numbers of the training part, the dev part and, with a share for it, the test part."""
    held_out = [dev_share] if test_share is None else [dev_share, test_share]
    shares = [1 - sum(held_out), *held_out]
    if not all(share > 1e-9 for share in shares):
        raise SimtoolError("each share must be over 0, and they must leave some rows for training. Try 0.1.")
    first, second = fold_all(pairs.first), fold_all(pairs.second)
    parts = assign_parts(first, second, pairs.labels, shares, groups=pairs.values, seed=seed)
    found = [np.flatnonzero(parts == part) for part in range(len(shares))]
    cause = "they are too few, or matches and groups join most of them"
    if len(pairs) and not all(map(len, found)):
        raise SimtoolError(f"these rows cannot be split into {len(shares)} parts: {cause}. Give more rows.")
    for name, rows, share in zip(("training", "dev", "test"), found, shares, strict=False):
        wanted = share * len(pairs)
        if abs(len(rows) - wanted) > max(wanted / 2, 5):
            log.warning("The %s part has %d rows instead of about %d: %s.", name, len(rows), wanted, cause)
    return found
