"""Finds the rows of a corpus that answer each query."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.joined import JoinedWriter
from simtool.formats.rows import Batch, Rows
from simtool.matching.index import open_shortlist
from simtool.matching.shortlist import Neighbours, embed, shortlister
from simtool.matching.thresholds import SEARCH_NEARNESS, SEARCH_THRESHOLD, check_threshold
from simtool.scoring.loading import ModelName, load_scorer
from simtool.scoring.rules import LAO_REFUSED, distinct
from simtool.scoring.scorer import Scorer
from simtool.text.fold import fold_all
from simtool.text.script import has_lao, language

_CANDIDATES = 256  # the most that are judged for a query
_SMALL = 64  # in a corpus of no more texts, each one that could win is judged
_FIRST_ROUND = 4  # these often hold an answer that no farther text can beat
_SECOND_ROUND = 32
_CONTENDER = 0.2  # a text contends if it has this share of the odds that an answer needs
_PROBES = 96
_PAIRS = 1 << 18  # candidates held at a time


class Hit(NamedTuple):
    row: int  # of the corpus, from 0
    score: float


def _odds(scores: np.ndarray) -> np.ndarray:
    return scores / (1.0001 - scores)


def merit(scores: np.ndarray, cosines: np.ndarray, nearness: float) -> np.ndarray:
    return np.log(_odds(scores.clip(0) + 1e-5)) + nearness * cosines.clip(-1, 1)


class Searcher:
    """A corpus, ready for queries. `index` is a file that keeps its vectors between runs.

    Answers are chosen by their score's log-odds, plus `nearness` times their cosine. Candidates are judged from the
    nearest on, for as long as some come close to the best, or with `candidates` up to that many. One that would lose
    even with a score of 1 is skipped.
    """

    def __init__(
        self,
        corpus: Sequence[str],
        scorer: Scorer,
        *,
        index: Path | None = None,
        candidates: int | None = None,
        nearness: float = SEARCH_NEARNESS,
        threads: int | None = None,
    ) -> None:
        if not 0 <= nearness < np.inf:
            raise SimtoolError(f"the nearness is {nearness:g}. Give a weight of 0 or more, such as 10.")
        self._nearness = nearness
        self._scorer, self._model, self._candidates = scorer, shortlister(scorer, threads), candidates
        texts, numbers = distinct(fold_all(corpus))
        self._shortlist = open_shortlist(texts, self._model, index, _PROBES, threads)
        self._texts = np.array(texts, object)
        self._numbers = {text: number for number, text in enumerate(texts)}
        self._rows = numbers.argsort(kind="stable")  # those of each text stand together
        self._starts = np.concatenate([[0], np.bincount(numbers).cumsum()])

    def search(self, queries: Sequence[str], top: int = 1, threshold: float = SEARCH_THRESHOLD) -> list[list[Hit]]:
        """For each query its best rows, listed by score. Of rows with the same score, the nearer comes first."""
        hits, refusals = self.judge(queries, top, threshold)
        for row, reason in refusals.items():
            raise SimtoolError(f"query {row + 1}: {reason}.")
        return hits

    def judge(self, queries: Sequence[str], top: int, threshold: float) -> tuple[list[list[Hit]], dict[int, str]]:
        """The hits, and the reason for each query that the model refuses."""
        check_threshold(threshold)
        if isinstance(queries, str) or top < 1:
            raise SimtoolError("search takes a list of queries, and a top of 1 or more.")
        depth = min(len(self._texts), max(top, self._candidates or max(_CANDIDATES, 4 * top)))
        if not depth:
            return [[] for _ in queries], {}
        folded, numbers = distinct(fold_all(queries))
        hits, step = [], max(1, _PAIRS // depth)
        refusals: dict[int, str] = {}
        for start in range(0, len(folded), step):
            part = folded[start : start + step]
            candidates, cosines = self._shortlisted(part, depth)
            scores, refused = self._score(np.array(part, object), candidates, cosines, top, threshold)
            refusals |= {start + query: reason for query, reason in refused.items()}
            best = (-self._merits(scores, cosines, threshold)).argsort(axis=1, kind="stable")[:, :top]
            texts, scores = np.take_along_axis(candidates, best, 1), np.take_along_axis(scores, best, 1)
            hits += [self._hits(*found, top, threshold) for found in zip(texts.tolist(), scores.tolist(), strict=True)]
        order = numbers.tolist()
        return [hits[query] for query in order], {row: refusals[q] for row, q in enumerate(order) if q in refusals}

    def _shortlisted(self, queries: list[str], depth: int) -> Neighbours:
        found = self._shortlist.nearest(embed(self._model, queries), depth)
        for query, rows, cosines in zip(queries, *found, strict=True):
            if (equal := self._numbers.get(query)) is not None:  # it leads, however many texts share its vector
                others = np.flatnonzero(rows != equal)[: depth - 1]
                rows[:], cosines[:] = [equal, *rows[others]], [1, *cosines[others]]
        return found

    def _merits(self, scores: np.ndarray, cosines: np.ndarray, threshold: float) -> np.ndarray:
        return np.where(scores >= threshold, merit(scores, cosines, self._nearness), -np.inf)

    def _score(
        self, queries: np.ndarray, candidates: np.ndarray, cosines: np.ndarray, top: int, threshold: float
    ) -> tuple[np.ndarray, dict[int, str]]:
        """Scores in the shape of `candidates`, with -1 for those that were not judged."""
        scores = np.full(candidates.shape, -1.0)
        refusals: dict[int, str] = {}
        depth, active = candidates.shape[1], np.flatnonzero(queries != "")
        everything = self._candidates or len(self._texts) <= _SMALL
        ceilings = np.where(candidates >= 0, merit(np.ones(1), cosines, self._nearness), -np.inf)
        to_beat = np.full((len(queries), 1), -np.inf)
        start, end = 0, min(depth, max(_FIRST_ROUND, 2 * top))
        while (hopeful := ceilings[active, start:end] > to_beat[active]).any():
            places, ranks = np.nonzero(hopeful)
            rows, ranks = active[places], ranks + start
            texts = self._texts[candidates[rows, ranks]]
            scores[rows, ranks], refused = self._scorer.judge(queries[rows].tolist(), texts.tolist())
            refusals |= {int(rows[pair]): reason for pair, reason in refused.items()}
            judged, last = scores[active, :end], -min(top, end)
            to_beat[active, 0] = np.sort(self._merits(judged, cosines[active, :end], threshold))[:, last]
            if end >= _SECOND_ROUND and not everything:
                needed = np.maximum(threshold, np.sort(judged)[:, last])
                active = active[_odds(judged[:, end // 2 :].max(1)) >= _CONTENDER * _odds(needed)]
            start, end = end, min(depth, max(_SECOND_ROUND, 2 * end))
        return scores, refusals

    def _hits(self, texts: list[int], scores: list[float], top: int, threshold: float) -> list[Hit]:
        hits: list[Hit] = []
        for text, score in zip(texts, scores, strict=True):
            if score >= threshold:
                rows = self._rows[self._starts[text] : self._starts[text + 1]]
                hits += [Hit(row, score) for row in rows[: top - len(hits)].tolist()]
        return sorted(hits, key=lambda hit: -hit.score)


def _read_corpus(corpus: Rows) -> Batch:
    batches = list(corpus.batches())
    if not batches:
        raise SimtoolError("the corpus has no rows, so there is nothing to search. Check the file.")
    return Batch.join(batches)


def _readable(corpus: Rows, entries: Batch, scorer: Scorer) -> Batch:
    """The entries without those that the model would refuse, which are reported."""
    texts = entries.texts[0]
    if scorer.card.languages != "zh" or not has_lao("".join(texts)):
        return entries
    lao = [language(text) == "lo" for text in texts]
    for row in np.flatnonzero(lao).tolist():
        corpus.reject(entries, row, LAO_REFUSED)
    return entries.take(np.flatnonzero(np.logical_not(lao)))


def search_rows(
    corpus: Rows,
    queries: Rows,
    out: BinaryIO,
    *,
    model: ModelName | None = None,
    top: int = 1,
    threshold: float = SEARCH_THRESHOLD,
    index: Path | None = None,
    candidates: int | None = None,
    nearness: float = SEARCH_NEARNESS,
    device: str = "auto",
    threads: int | None = None,
) -> None:
    """Write each query beside its hits, as soon as it is read."""
    entries, batches = _read_corpus(corpus), queries.batches()
    batch = next(batches, None)
    first = entries.texts[0][0], batch.texts[0][0] if batch else ""
    if set(map(language, first)) == {"lo"}:
        raise SimtoolError("the corpus and the queries are both Lao, and no model compares Lao with Lao.")
    scorer = load_scorer(model, device=device, threads=threads, first_pair=first)
    entries = _readable(corpus, entries, scorer)
    corpus.report_skipped()
    searcher = Searcher(
        entries.texts[0], scorer, index=index, candidates=candidates, nearness=nearness, threads=threads
    )
    if queries.layout:
        writer = JoinedWriter(out, queries.layout, entries.layout, "match")
        while batch:
            hits, refusals = searcher.judge(batch.texts[0], top, threshold)
            lines = []
            for row in queries.survivors(batch, refusals):
                found = [writer.line(batch, row, writer.spell_match(entries, hit.row), hit.score) for hit in hits[row]]
                lines += found or [writer.line(batch, row)]
            writer.write(lines)
            for row, reason in refusals.items():
                queries.reject(batch, row, reason)
            batch = next(batches, None)
    queries.report_skipped()
