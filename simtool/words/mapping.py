"""The orthogonal map between two vector spaces, found by self-learning.

Artetxe, Labaka and Agirre, "Learning bilingual word embeddings with (almost) no bilingual data";
CSLS is from Conneau et al., "Word Translation Without Parallel Data".
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_NEIGHBOURS = 10  # CSLS's K
_BLOCK_CELLS = 1 << 22  # numbers in any one temporary array
_MAX_ROUNDS = 100
_SETTLED = 0.99  # the share of the induced pairs that a round leaves as they were


@dataclass(frozen=True)
class Frame:
    """What `normalize` took from a space: its typical length, the centre of its directions and their spread."""

    length: float
    centre: np.ndarray
    spread: float

    def restore(self, normalized: np.ndarray) -> np.ndarray:
        return self.length * (self.spread * normalized + self.centre)


def blocks(rows: int, columns: int) -> Iterator[slice]:
    step = max(_BLOCK_CELLS // columns, 1)
    return (slice(start, start + step) for start in range(0, rows, step))


def normalize(matrix: np.ndarray) -> Frame:
    """In place: scale rows to unit length, centre them, and scale them again."""
    length = _to_unit(matrix)
    centre = matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    matrix -= centre
    return Frame(length, centre, _to_unit(matrix))


def learn_map(source: np.ndarray, target: np.ndarray, seeds: np.ndarray, frequent: int) -> np.ndarray:
    """Solve the map, induce pairs among the first `frequent` rows, and repeat. `seeds` is (pairs, 2), of rows."""
    anchor = _covariance(source, target, seeds)
    mapping = _procrustes(anchor, rank=len(seeds))
    induced: set[tuple[int, int]] = set()
    for _ in range(_MAX_ROUNDS):
        pairs = _mutual_pairs(source[:frequent] @ mapping, target[:frequent])
        mapping = _procrustes(anchor + _covariance(source, target, pairs), rank=source.shape[1])
        earlier, induced = induced, set(map(tuple, pairs.tolist()))
        if len(earlier & induced) >= _SETTLED * len(induced):
            break
    return mapping


def nearest(queries: np.ndarray, target: np.ndarray, crowding: np.ndarray) -> np.ndarray:
    """Each query's best row of `target` by CSLS: the cosine, less half of how crowded that row is."""
    penalty = crowding / 2
    return np.concatenate(
        [(queries[rows] @ target.T - penalty).argmax(axis=1) for rows in blocks(len(queries), len(target))]
    )


def crowding(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each vector's mean cosine with its nearest `others`. Hubs, which are near everything, have the highest."""
    top = min(_NEIGHBOURS, len(others))
    means = np.empty(len(vectors), np.float32)
    for rows in blocks(len(vectors), len(others)):
        cosines = vectors[rows] @ others.T
        cosines.partition(-top, axis=1)
        means[rows] = cosines[:, -top:].mean(axis=1)
    return means


def _mutual_pairs(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    forward = nearest(source, target, crowding(target, source))
    backward = nearest(target, source, crowding(source, target))
    rows = np.flatnonzero(backward[forward] == np.arange(len(source)))
    return np.column_stack([rows, forward[rows]])


def _covariance(source: np.ndarray, target: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    total = np.zeros((source.shape[1], target.shape[1]))
    for rows in blocks(len(pairs), source.shape[1]):
        total += source[pairs[rows, 0]].T @ target[pairs[rows, 1]]
    return total


def _procrustes(covariance: np.ndarray, rank: int) -> np.ndarray:
    """With fewer pairs than dimensions, the directions that they do not span would be noise, so they are left out."""
    left, _, right = np.linalg.svd(covariance)
    return (left[:, :rank] @ right[:rank]).astype(np.float32)


def _to_unit(matrix: np.ndarray) -> float:
    """Returns the mean length that the rows had."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    matrix /= np.maximum(lengths, 1e-12)[:, None]
    return float(lengths.mean())
