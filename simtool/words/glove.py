"""GloVe: Pennington, Socher and Manning, "GloVe: Global Vectors for Word Representation"."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from simtool.formats.vectors import Vectors
from simtool.terminal import progress
from simtool.words.cooccurrence import CELL, count_cooccurrences
from simtool.words.corpus import Corpus
from simtool.words.kernels import kernel, prefetch, side_by_side
from simtool.words.settings import Settings

_FULL_WEIGHT = 10.0  # x_max: a pair seen this often has its whole weight in the loss
_JOB = 1 << 17  # cells
_AHEAD = 4  # cells


def train_glove(corpus: Corpus, settings: Settings) -> Vectors:
    buckets = count_cooccurrences(corpus, settings)
    random = np.random.default_rng(settings.seed)
    # The second axis is a word's role: as the word, and as the context.
    vectors = (random.random((len(corpus.words), 2, settings.dim), np.float32) - 0.5) / settings.dim
    biases = np.zeros((len(corpus.words), 2), np.float32)
    squares = np.ones((len(corpus.words), 2, 2), np.float32)

    def step(cells: np.ndarray) -> None:
        _descend(cells, vectors, biases, squares, np.float32(settings.rate))

    with progress("Training", settings.epochs) as advance:
        for _ in range(settings.epochs):
            list(side_by_side(step, _jobs(buckets), settings.threads))
            advance(1)
    return Vectors(corpus.words, vectors.sum(axis=1))


def _jobs(buckets: list[Path]) -> Iterator[np.ndarray]:
    for bucket in buckets:
        with bucket.open("rb") as file:
            while data := file.read(_JOB * CELL.itemsize):
                yield np.frombuffer(data, CELL)


@kernel
def _descend(cells: np.ndarray, vectors: np.ndarray, biases: np.ndarray, squares: np.ndarray, rate: np.float32) -> None:
    """AdaGrad on f(x)·(w·c + b + b' − log x)², the paper's eq. 8, for both orders of each cell.

    `squares` sums the squared gradients of each vector and each bias. One sum for a whole vector
    halves the memory that a step touches, and memory is what bounds its speed.
    """
    dim = vectors.shape[2]
    for index, cell in enumerate(cells):
        coming = cells[min(index + _AHEAD, len(cells) - 1)]
        prefetch(vectors, coming["row"])
        prefetch(vectors, coming["column"])
        row, column, count = cell["row"], cell["column"], cell["count"]
        root = np.sqrt(min(count / np.float32(_FULL_WEIGHT), np.float32(1)))
        weight, target = root * np.sqrt(root), np.log(count)  # eq. 9, with α = 3/4
        for role in range(2):
            other = 1 - role
            dot = left_square = right_square = np.float32(0)
            for k in range(dim):
                left, right = vectors[row, role, k], vectors[column, other, k]
                dot += left * right
                left_square += left * left
                right_square += right * right
            error = weight * (dot + biases[row, role] + biases[column, other] - target)
            squares[row, role, 0] += error * error * right_square / np.float32(dim)
            squares[column, other, 0] += error * error * left_square / np.float32(dim)
            squares[row, role, 1] += error * error
            squares[column, other, 1] += error * error
            left_step = rate * error / np.sqrt(squares[row, role, 0])
            right_step = rate * error / np.sqrt(squares[column, other, 0])
            for k in range(dim):
                left, right = vectors[row, role, k], vectors[column, other, k]
                vectors[row, role, k] = left - left_step * right
                vectors[column, other, k] = right - right_step * left
            biases[row, role] -= rate * error / np.sqrt(squares[row, role, 1])
            biases[column, other] -= rate * error / np.sqrt(squares[column, other, 1])
