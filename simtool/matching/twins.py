"""Decides which rows repeat a row that is kept. The verdicts do not depend on how the rows are cut into batches."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from simtool.errors import SimtoolError
from simtool.matching.shortlist import Neighbours, Shortlist, exact_nearest, rounded, shortlister
from simtool.matching.thresholds import check_threshold
from simtool.scoring.scorer import Scorer
from simtool.text.fold import fold_all
from simtool.text.negation import negations
from simtool.text.numbers import numbers
from simtool.text.script import language

_BLOCK = 4096  # rows that are compared with each other exactly, before the kept ones join the shortlist
_PROBES = 12
_ROUNDS = (1, 2, 4, 8)  # the candidates of a row that are judged by the end of each round
_FLOOR = 0.5  # texts with a lower cosine are not judged
_PROMISE = 0.8  # a row goes on to its next round only if a candidate has had this share of the threshold
_NONE = -1


def _traits(text: str) -> str:
    """What a duplicate must share with a folded text: its numbers and negations, or all of it if it is not Chinese."""
    return f"{negations(text)} {' '.join(numbers(text))}" if language(text) == "zh" else f"={text}"


@lru_cache(maxsize=1 << 12)
def _digest(traits: str, width: int) -> bytes:
    return hashlib.shake_128(traits.encode()).digest(8 + -(-width // 8))


class Twins:
    """Rows are numbered from 0 as they come, and each is a text from every column.

    With `grow=False`, rows are compared only with those given to `remember`.
    """

    def __init__(self, scorer: Scorer, threshold: float, *, grow: bool = True, threads: int | None = None) -> None:
        check_threshold(threshold)
        if scorer.card.languages != "zh":
            raise SimtoolError(
                f"{scorer.name} compares Chinese with Lao, and dedupe needs a Chinese model. Use --model zh: "
                "it compares Lao texts exactly."
            )
        self._scorer, self._model, self._threads = scorer, shortlister(scorer, threads), threads
        self._threshold, self._grow = threshold, grow
        self._count = 0
        # An entry is a distinct row: its folded texts, joined by tabs.
        self._entries: dict[str, int] = {}
        self._keys: list[str] = []
        self._first_rows, self._twins, self._kinds, self._scores = array("q"), array("q"), array("q"), array("d")
        self._remembered = 0
        self._shortlist: Shortlist | None = None
        self._listed = np.zeros(0, np.int64)  # the entries in the shortlist
        self._recent: list[tuple[np.ndarray, np.ndarray]] = []  # the entries kept in this block, and their vectors

    def remember(self, columns: Sequence[Sequence[str]]) -> None:
        """Take rows as kept without judging them. They come before all rows to be checked."""
        start = len(self._keys)
        self._enter(columns)
        self._remembered = len(self._keys)
        for entries in self._blocks(start):
            self._recent.append(self._embed(entries))
            if (entries[-1] + 1) % _BLOCK == 0:
                self._close_block()

    def check(self, columns: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the number of the kept row that it repeats, or -1; and their score."""
        start, rows = len(self._keys), self._count + np.arange(len(columns[0]))
        if not self._grow:
            self._close_block()
        own = self._enter(columns)
        for entries in self._blocks(start):
            self._settle(*self._embed(entries))
            if (entries[-1] + 1) % _BLOCK == 0:
                self._close_block()
        first_rows, twins = np.frombuffer(self._first_rows, np.int64), np.frombuffer(self._twins, np.int64)[own]
        is_copy = (first_rows[own] < rows) if self._grow else (own < self._remembered)
        is_copy &= np.array([bool(self._keys[entry].strip()) for entry in own.tolist()], bool)
        found = np.where(twins != _NONE, first_rows[twins], np.where(is_copy, first_rows[own], _NONE))
        return found, np.where(twins != _NONE, np.frombuffer(self._scores)[own], is_copy)

    def _enter(self, columns: Sequence[Sequence[str]]) -> np.ndarray:
        """The entry of each row."""
        own = []
        for row, key in enumerate(map("\t".join, zip(*map(fold_all, columns), strict=True)), self._count):
            own.append(entry := self._entries.setdefault(key, len(self._keys)))
            if entry == len(self._keys):
                self._keys.append(key)
                self._first_rows.append(row)
        added = len(self._keys) - len(self._twins)
        for values in (self._twins, self._kinds, self._scores):
            values.extend([_NONE] * added)
        self._count += len(own)
        return np.array(own, np.int64)

    def _blocks(self, start: int) -> list[np.ndarray]:
        """The entries from `start` on, cut where blocks end. None if only equal rows can reach the threshold."""
        entries = np.arange(start, len(self._keys) if self._threshold < 1 else start)
        return [block for block in np.split(entries, range(-start % _BLOCK, len(entries), _BLOCK)) if len(block)]

    def _embed(self, entries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The entries that have Chinese text, and their vectors.

        Each set of traits flips signs of its own. That keeps the cosines of rows that could be duplicates, and takes
        the others out of their way: a template filled with a million numbers does not crowd any shortlist.
        """
        columns = list(zip(*(self._keys[entry].split("\t") for entry in entries.tolist()), strict=True))
        traits = [list(map(_traits, column)) for column in columns]
        chinese = np.array([[trait[0] != "=" for trait in column] for column in traits])
        parts = [
            self._model.vectors(np.where(flags, np.array(column, object), "").tolist())
            for column, flags in zip(columns, chinese, strict=True)
        ]
        vectors = rounded(np.hstack(parts) / np.sqrt(np.maximum(1, chinese.sum(0, dtype=np.float32)))[:, None])
        width = vectors.shape[1]
        joined = b"".join(_digest("\t".join(row), width) for row in zip(*traits, strict=True))
        digests = np.frombuffer(joined, np.uint8).reshape(len(entries), -1)
        np.frombuffer(self._kinds, np.int64)[entries] = digests[:, :8].copy().view(np.int64).ravel()
        vectors *= 1 - 2 * np.unpackbits(digests[:, 8:], 1, width).view(np.int8)
        return entries[chinese.any(0)], vectors[chinese.any(0)]

    def _close_block(self) -> None:
        if self._recent:
            entries, vectors = map(np.concatenate, zip(*self._recent, strict=True))
            self._listed, self._recent = np.concatenate([self._listed, entries]), []
            if self._shortlist:
                self._shortlist.add(vectors)
            else:
                self._shortlist = Shortlist(vectors, _PROBES, self._threads)

    def _settle(self, entries: np.ndarray, vectors: np.ndarray) -> None:
        count, judged = _ROUNDS[-1], _Judged(self._scorer, self._keys)
        if self._shortlist and len(self._listed):
            found = self._shortlist.nearest(vectors, count)
            older = Neighbours(self._listed[found.rows], found.cosines)
        else:
            older = exact_nearest(vectors, vectors[:0], count, self._threads)
        if not self._grow:
            self._match(entries, older, judged)
            return
        # Most duplicates repeat the nearest row of the earlier blocks, and need no comparing within their own.
        rest = ~self._match(entries, Neighbours(older.rows[:, :1], older.cosines[:, :1]), judged)
        self._settle_within(entries[rest], vectors[rest], Neighbours(older.rows[rest], older.cosines[rest]), judged)

    def _settle_within(self, entries: np.ndarray, vectors: np.ndarray, older: Neighbours, judged: "_Judged") -> None:
        """Give the verdicts that going row by row would give, in a few rounds.

        Each round guesses which rows are kept, and judges all rows against those. Its verdicts are right up to and
        including the first that goes against the guess.
        """
        pool, pool_vectors = map(np.concatenate, zip(*self._recent, (entries, vectors), strict=True))
        start, count = len(pool) - len(entries), _ROUNDS[-1]
        kept, open_rows, first_round = np.ones(len(pool), bool), np.arange(start, len(pool)), True
        while len(open_rows):
            places = np.flatnonzero(kept)
            ends = places.searchsorted(open_rows)
            near = exact_nearest(pool_vectors[open_rows], pool_vectors[places], count, self._threads, ends)
            cosines = np.hstack([older.cosines[open_rows - start], near.cosines])
            rows = np.hstack([older.rows[open_rows - start], np.append(pool[places], _NONE)[near.rows]])
            order = (-cosines).argsort(axis=1, kind="stable")[:, :count]
            nearest = Neighbours(np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1))
            verdicts = ~self._match(pool[open_rows], nearest, judged)
            wrong = np.flatnonzero(verdicts != kept[open_rows])
            kept[open_rows] = verdicts
            if not len(wrong):
                break
            doubtful = np.arange(len(open_rows)) > wrong[0]
            if first_round:  # with every row guessed to be kept, all that could be a candidate was one
                open_rows = open_rows[doubtful & ((order >= count) & (nearest.cosines >= _FLOOR)).any(1)]
            else:
                open_rows = open_rows[doubtful]
                kept[open_rows] = judged.guess_kept(pool[open_rows], pool[~kept], self._threshold)
            first_round = False
        self._recent = [(pool[kept], pool_vectors[kept])]

    def _match(self, entries: np.ndarray, candidates: Neighbours, judged: "_Judged") -> np.ndarray:
        """Give each entry its first candidate that matches as its twin. Returns which entries have one."""
        kinds = np.frombuffer(self._kinds, np.int64)
        possible = (candidates.cosines >= _FLOOR) & (kinds[candidates.rows] == kinds[entries, None])
        scores, active = np.full(possible.shape, -1.0), np.arange(len(entries))
        for start, end in zip((0, *_ROUNDS), _ROUNDS, strict=False):
            places, ranks = np.nonzero(possible[active, start:end])
            rows, ranks = active[places], ranks + start
            scores[rows, ranks] = judged.scores(entries[rows], candidates.rows[rows, ranks])
            best = scores[active].max(1)
            hopeful = (best >= _PROMISE * self._threshold) | (end == 1) | (entries[active] < _BLOCK)
            active = active[(best < self._threshold) & hopeful]
        matches = scores >= self._threshold
        first = np.arange(len(entries)), matches.argmax(1)
        matched = matches[first]
        np.frombuffer(self._twins, np.int64)[entries] = np.where(matched, candidates.rows[first], _NONE)
        np.frombuffer(self._scores)[entries] = scores[first]
        return matched


class _Judged:
    """The scores of pairs of entries, each computed once. A pair's score is that of its worst column."""

    def __init__(self, scorer: Scorer, keys: list[str]) -> None:
        self._scorer, self._keys = scorer, keys
        self._known: dict[tuple[int, int], float] = {}

    def scores(self, later: np.ndarray, earlier: np.ndarray) -> list[float]:
        pairs = list(zip(later.tolist(), earlier.tolist(), strict=True))
        if new := [pair for pair in pairs if pair not in self._known]:
            sides = ("\t".join(map(self._keys.__getitem__, side)).split("\t") for side in zip(*new, strict=True))
            first, second = (np.array(side, object) for side in sides)
            scores, differ = np.ones(len(first)), first != second
            scores[differ] = self._scorer.judge(first[differ].tolist(), second[differ].tolist())[0]
            self._known.update(zip(new, scores.reshape(len(new), -1).min(1).tolist(), strict=True))
        return [self._known[pair] for pair in pairs]

    def guess_kept(self, entries: np.ndarray, dropped: np.ndarray, threshold: float) -> list[bool]:
        """Which of some entries, taken in order, match no kept entry as far as is known."""
        matches = defaultdict(list)
        for (later, earlier), score in self._known.items():
            if score >= threshold:
                matches[later].append(earlier)
        gone = set(dropped.tolist()).difference(entries.tolist())
        for entry in entries.tolist():
            if not gone.issuperset(matches[entry]):
                gone.add(entry)
        return [entry not in gone for entry in entries.tolist()]
