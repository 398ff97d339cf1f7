"""The nearest texts by sentence vector: exact among few, and through FAISS's inverted file among many.

Vectors and centroids are whole numbers, so every sum is exact. No batch size or thread count can change a result.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from simtool.machine import Device, thread_count
from simtool.scoring.loading import load_scorer
from simtool.scoring.scorer import Scorer

_SCALE = 127
_CELL = 256  # vectors to a cell of the inverted file, on average
_EXACT_FACTOR = 4  # comparing with this many times more vectors costs no more than probing cells
_PRODUCTS = 1 << 19  # computed at a time by one thread
_PART = 1 << 15  # vectors held as floats at a time
_ROW_BITS = 32


class Neighbours(NamedTuple):
    """[queries, count], the nearest first. Where there are too few, the row is -1 and the cosine is -inf."""

    rows: np.ndarray
    cosines: np.ndarray


class Cells(NamedTuple):
    centroids: np.ndarray
    members: np.ndarray  # the cell of each vector


def shortlister(judge: Scorer, threads: int | None) -> Scorer:
    """The model whose vectors choose a judge's candidates: the judge itself, or else the built-in."""
    return judge if judge.has_vectors else load_scorer(judge.card.languages, device=Device.cpu, threads=threads)


def rounded(vectors: np.ndarray) -> np.ndarray:
    """Vectors of length 1 as bytes. This moves a cosine by about 0.003."""
    return np.rint(vectors * _SCALE).astype(np.int8)


def embed(model: Scorer, texts: list[str]) -> np.ndarray:
    parts = range(0, len(texts) or 1, _PART)
    return np.concatenate([rounded(model.vectors(texts[start : start + _PART])) for start in parts])


def _neighbours(rows: np.ndarray, products: np.ndarray) -> Neighbours:
    return Neighbours(rows, np.where(rows < 0, -np.inf, products.astype(np.float64) / _SCALE**2))


def exact_nearest(
    queries: np.ndarray, vectors: np.ndarray, count: int, threads: int | None, ends: np.ndarray | None = None
) -> Neighbours:
    """Compare each query with all the vectors, or with those before its end. Ties go to the earlier one."""
    rows, products = np.full((len(queries), count), -1), np.zeros((len(queries), count), np.int64)
    table, places = vectors.astype(np.float32, copy=False), np.arange(len(vectors))
    limits = np.full(len(queries), len(vectors)) if ends is None else ends
    step = max(32, _PRODUCTS // max(1, len(vectors)))
    absent = np.iinfo(np.int64).max

    def compare(start: int) -> None:
        part = slice(start, start + step)
        least, end = limits[part].min(), limits[part].max()
        keys = (queries[part].astype(np.float32) * -1 @ table[:end].T).astype(np.int64)
        keys <<= _ROW_BITS
        keys |= places[:end]
        keys[:, least:][places[least:end] >= limits[part, None]] = absent
        if end > count:
            keys.partition(count - 1)
        keys = np.sort(keys[:, :count])
        rows[part, : keys.shape[1]] = np.where(keys == absent, -1, keys & (1 << _ROW_BITS) - 1)
        products[part, : keys.shape[1]] = -(keys >> _ROW_BITS)

    if len(queries) > step:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(thread_count(threads)) as pool:
            list(pool.map(compare, range(0, len(queries), step)))
    elif len(queries):
        compare(0)
    return _neighbours(rows, products)


class _InvertedFile:
    """Vectors sorted into cells around centroids. A query looks only in the nearest cells."""

    def __init__(self, vectors: np.ndarray, cells: Cells | None, probes: int, threads: int | None) -> None:
        import faiss

        faiss.omp_set_num_threads(thread_count(threads))
        width = vectors.shape[1]
        self.centroids = cells.centroids if cells else self._cluster(vectors)
        self.members = np.zeros(0, np.int64)
        self._quantizer = faiss.IndexFlatL2(width)
        self._quantizer.add(self.centroids.astype(np.float32))
        as_bytes, metric = faiss.ScalarQuantizer.QT_8bit_direct_signed, faiss.METRIC_INNER_PRODUCT
        self._index: Any = faiss.IndexIVFScalarQuantizer(
            self._quantizer, width, len(self.centroids), as_bytes, metric, False
        )
        self._index.is_trained = True
        self._index.nprobe = probes
        self._index.max_codes = 2 * probes * _CELL  # so that one huge cell cannot slow every query
        self.add(vectors, cells.members if cells else None)
        self._first_size, self._first_crowding = len(vectors), self._crowding()

    @staticmethod
    def _cluster(vectors: np.ndarray) -> np.ndarray:
        import faiss

        count = len(vectors) // _CELL
        means = faiss.Kmeans(vectors.shape[1], count, niter=5, int_centroids=True, min_points_per_centroid=1)
        means.train(vectors[np.random.default_rng(0).choice(len(vectors), 24 * count, replace=False)].astype("f"))
        return np.asarray(means.centroids, np.int8)

    def _crowding(self) -> float:
        """The size of the cell that a usual vector is in."""
        return float((np.bincount(self.members) ** 2).sum() / len(self.members))

    @property
    def outgrown(self) -> bool:
        """Whether the vectors have become too many for the centroids, or have moved away from them."""
        return len(self.members) > 1.25 * self._first_size and self._crowding() > 2 * self._first_crowding

    def add(self, vectors: np.ndarray, members: np.ndarray | None = None) -> None:
        from faiss.contrib.ivf_tools import add_preassigned

        added = [self.members]
        for start in range(0, len(vectors), _PART):
            part = vectors[start : start + _PART].astype(np.float32)
            cells = self._quantizer.assign(part, 1) if members is None else members[start : start + _PART]
            added.append(cells.astype(np.int64).ravel())
            add_preassigned(self._index, part, added[-1])
        self.members = np.concatenate(added)

    def nearest(self, queries: np.ndarray, count: int) -> Neighbours:
        products, rows = self._index.search(queries.astype(np.float32), count)
        order = np.lexsort((rows, -products))
        return _neighbours(np.take_along_axis(rows, order, 1), np.take_along_axis(products, order, 1))


class Shortlist:
    """A growing set of `rounded` vectors. More `probes` miss fewer neighbours, and keep it exact for longer."""

    def __init__(self, vectors: np.ndarray, probes: int, threads: int | None, cells: Cells | None = None) -> None:
        self._parts, self._probes, self._threads = [vectors], probes, threads
        self._table = np.zeros(0, np.float32)
        self._file: _InvertedFile | None = None
        self._arrange(cells)

    @property
    def vectors(self) -> np.ndarray:
        if len(self._parts) > 1:
            self._parts = [np.concatenate(self._parts)]
        return self._parts[0]

    @property
    def cells(self) -> Cells | None:
        """What took time to find, for a caller that saves it. None while the search is exact."""
        return Cells(self._file.centroids, self._file.members) if self._file else None

    def _arrange(self, cells: Cells | None = None) -> None:
        self._file, exact = None, len(self.vectors) <= _EXACT_FACTOR * self._probes * _CELL
        self._table = self.vectors[: None if exact else 0].astype(np.float32)
        if not exact:
            self._file = _InvertedFile(self.vectors, cells, self._probes, self._threads)

    def add(self, vectors: np.ndarray) -> None:
        self._parts.append(vectors)
        if self._file:
            self._file.add(vectors)
        if not self._file or self._file.outgrown:
            self._arrange()

    def nearest(self, queries: np.ndarray, count: int) -> Neighbours:
        if self._file and count * _EXACT_FACTOR <= self._probes * _CELL:  # or else the cells would hold too few
            return self._file.nearest(queries, count)
        return exact_nearest(queries, self.vectors if self._file else self._table, count, self._threads)
