"""How well search, dedupe and mine decide, beside MiniLM and LaBSE; and the fitting of their default cuts.

Report: python -m benchmarks.matching_quality DATA
Fit:    python -m benchmarks.matching_quality --fit DATA    (prints the lines of simtool/matching/thresholds.py)
"""

import argparse
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

import simtool
from benchmarks.harness import Bench
from benchmarks.peers import LABSE, MINILM, sentence_vectors
from simtool.matching import thresholds
from simtool.matching.dedupe import find_duplicates
from simtool.matching.mine import find_translations, margin_pairs, one_to_one
from simtool.matching.search import Searcher, merit
from simtool.matching.shortlist import rounded
from simtool.scoring.scorer import Scorer

_SEARCH_TOP = 0.915  # on the choosing data, to leave room over 0.90 on new data
_DEDUPE_PRECISION = 0.975  # likewise over 0.95
_MINE_PRECISION = 0.96  # likewise over 0.90: in a larger pile a sentence has more rivals
_MARGINS = np.arange(0.9, 2, 0.01)


def _rows(bench: Bench, name: str) -> list[list[str]]:
    return [line.split("\t") for line in bench.lines(f"{name}.tsv.gz")]


def _peer_vectors(name: str, *sides: list[str]) -> list[np.ndarray]:
    return [sentence_vectors(name, texts) for texts in sides]


@dataclass(frozen=True)
class Faq:
    """The distinct first texts of a file's matches as entries, and their second texts as queries."""

    entries: list[str]
    queries: list[str]
    truth: np.ndarray  # the entry of each query
    left: np.ndarray  # the entries that remain when a third is removed

    @staticmethod
    def of(rows: list[list[str]]) -> "Faq":
        matches = [(first, second) for first, second, label in rows if label == "1"]
        numbers = {text: number for number, text in enumerate(dict.fromkeys(first for first, _ in matches))}
        left = np.sort(np.random.default_rng(0).permutation(len(numbers))[len(numbers) // 3 :])
        truth = np.array([numbers[first] for first, _ in matches])
        return Faq(list(numbers), [second for _, second in matches], truth, left)

    def answers(
        self, scorer: Scorer, entries: np.ndarray, threshold: float = 0, nearness: float = thresholds.SEARCH_NEARNESS
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's best entry among some, and its score; or -1 and 0."""
        searcher = Searcher([self.entries[entry] for entry in entries], scorer, nearness=nearness)
        hits = searcher.search(self.queries, threshold=threshold)
        best = [(entries[found[0].row], found[0].score) if found else (-1, 0) for found in hits]
        return np.array([entry for entry, _ in best]), np.array([score for _, score in best])


def _search(bench: Bench, scorer: Scorer) -> None:
    faq = Faq.of(_rows(bench, "zh/covid/dev"))
    entries, queries = _peer_vectors(MINILM, faq.entries, faq.queries)
    cosines = queries @ entries.T
    top = (faq.answers(scorer, np.arange(len(entries)))[0] == faq.truth).mean()
    alone = (faq.answers(scorer, np.arange(len(entries)), nearness=0)[0] == faq.truth).mean()
    default = (faq.answers(scorer, np.arange(len(entries)), thresholds.SEARCH_THRESHOLD)[0] == faq.truth).mean()
    print(
        f"search, covid/dev, {len(entries)} entries and {len(queries)} queries: top-1 {top:.3f} "
        f"({alone:.3f} by the scores alone; {default:.3f} are answered rightly at the default threshold); "
        f"MiniLM {(cosines.argmax(1) == faq.truth).mean():.3f}"
    )
    found = faq.answers(scorer, faq.left, thresholds.SEARCH_THRESHOLD)[0]
    orphan, answered, right = ~np.isin(faq.truth, faq.left), found >= 0, (found == faq.truth).sum()
    peer_scores, peer_right = cosines[:, faq.left].max(1), faq.left[cosines[:, faq.left].argmax(1)] == faq.truth
    cut = np.sort(peer_scores[peer_right])[-min(right, peer_right.sum())]
    print(
        f"search, a third of the entries removed: {(answered & orphan).sum()} of their {orphan.sum()} queries get a "
        f"false answer at recall {right / (~orphan).sum():.3f}; MiniLM {((peer_scores >= cut) & orphan).sum()} at "
        f"recall {((peer_scores >= cut) & peer_right).sum() / (~orphan).sum():.3f}"
    )


def _shortlist(bench: Bench, scorer: Scorer, size: int, count: int) -> None:
    """Every pair is scored, which is why the queries are few. An answer is kept if one as good is found."""
    corpus = list(dict.fromkeys(text for row in _rows(bench, "zh/lcqmc/train") for text in row[:2]))[:size]
    known = set(corpus)
    queries = [second for _, second, _ in _rows(bench, "zh/lcqmc/dev") if second not in known][:count]
    scores = np.array([scorer.judge([query] * len(corpus), corpus)[0] for query in queries])
    cosines = rounded(scorer.vectors(queries)).astype(float) @ rounded(scorer.vectors(corpus)).T / 127**2
    answered = np.flatnonzero(scores.max(1) >= thresholds.SEARCH_THRESHOLD)
    for nearness in (thresholds.SEARCH_NEARNESS, 0):
        merits = np.where(scores >= thresholds.SEARCH_THRESHOLD, merit(scores, cosines, nearness), -np.inf)
        hits = Searcher(corpus, scorer, nearness=nearness).search(queries)
        kept = sum(bool(hits[row]) and merits[row, hits[row][0].row] >= merits[row].max() - 1e-6 for row in answered)
        print(
            f"search, {len(corpus):,} LCQMC texts, nearness {nearness:g}: the shortlist keeps {kept} of the "
            f"{len(answered)} answers that scoring every pair gives"
        )


def _merge_scores(rows: list[list[str]], scorer: Scorer) -> np.ndarray:
    """The highest threshold at which dedupe merges each pair, given the two texts alone."""
    merges = (find_duplicates(row[:2], scorer, 0.5, threads=1) for row in rows)
    return np.array([found[0].score if found else 0 for found in merges])


def _dedupe(bench: Bench, scorer: Scorer) -> None:
    rows = _rows(bench, "zh/covid/dev")
    labels = np.array([row[2] == "1" for row in rows])
    merged = _merge_scores(rows, scorer) >= thresholds.DEDUPE_THRESHOLD
    first, second = _peer_vectors(MINILM, [row[0] for row in rows], [row[1] for row in rows])
    cosines = (first * second).sum(1)
    peer = cosines >= np.sort(cosines[labels])[-max(1, merged[labels].sum())]
    print(
        f"dedupe, the labelled pairs of covid/dev: precision {labels[merged].mean():.3f} at recall "
        f"{merged[labels].mean():.3f}; MiniLM {labels[peer].mean():.3f} at {peer[labels].mean():.3f}"
    )


@dataclass(frozen=True)
class Piles:
    """Parallel text shuffled, so that a third of each side's sentences have no partner."""

    zh: list[str]
    lo: list[str]
    partners: set[tuple[int, int]]

    @staticmethod
    def of(rows: list[list[str]], seed: int) -> "Piles":
        rng = np.random.default_rng(seed)
        order, quarter = rng.permutation(len(rows)), len(rows) // 4
        zh, lo = rng.permutation(order[quarter:]).tolist(), rng.permutation(order[:-quarter]).tolist()
        partners = {(place, lo.index(row)) for place, row in enumerate(zh) if row in lo}
        return Piles([rows[row][0] for row in zh], [rows[row][1] for row in lo], partners)

    def judge(self, pairs: list[tuple[int, int]]) -> tuple[float, float]:
        """Precision and recall."""
        right = len(self.partners.intersection(pairs))
        return right / max(1, len(pairs)), right / len(self.partners)


def _mine(bench: Bench, scorer: Scorer) -> None:
    piles = Piles.of(_rows(bench, "lo/news/test"), 0)
    precision, recall = piles.judge([found[:2] for found in find_translations(piles.zh, piles.lo, scorer)])
    a, b, margins = margin_pairs(*map(rounded, _peer_vectors(LABSE, piles.zh, piles.lo)), None)
    chosen = one_to_one(a, b, margins)
    cuts = [piles.judge([(a[pair], b[pair]) for pair in chosen if margins[pair] >= cut]) for cut in _MARGINS]
    best = max(cuts, key=lambda cut: cut[0] * cut[1] / (sum(cut) or 1))
    print(
        f"mine, lo/news/test, {len(piles.partners)} partners among {len(piles.zh)} sentences a side: precision "
        f"{precision:.3f} at recall {recall:.3f}; LaBSE at its best margin {best[0]:.3f} at {best[1]:.3f}"
    )


def run(bench: Bench, corpus: int = 100_000, queries: int = 80) -> None:
    """About six minutes on two cores, of which five go to scoring every pair of the large corpus."""
    zh = simtool.load("zh")
    _search(bench, zh)
    _dedupe(bench, zh)
    _mine(bench, simtool.load("zh-lo"))
    _shortlist(bench, zh, corpus, queries)


def _fit_nearness(faqs: list[Faq], scorer: Scorer) -> float:
    """The least weight that ranks well enough, or else the best. With 0, answers are in the order of their scores."""
    tops = {}
    for weight in (0, 5, 10, 20):
        right = [faq.answers(scorer, np.arange(len(faq.entries)), 0, weight)[0] == faq.truth for faq in faqs]
        tops[weight] = np.concatenate(right).mean()
        if tops[weight] >= _SEARCH_TOP:
            break
    return max(tops, key=tops.__getitem__)


def _fit_search(faqs: list[Faq], scorer: Scorer, nearness: float) -> float:
    """The cut, not under a match's 0.5, that gives the most right answers less wrong ones."""
    gains, scores = [], []
    for faq in faqs:
        found, found_scores = faq.answers(scorer, faq.left, 0.5, nearness)
        gains += np.where(found == faq.truth, 1, -1).tolist()
        scores += found_scores.tolist()
    return max(np.arange(50, 100, 5) / 100, key=lambda cut: np.array(gains)[np.array(scores) >= cut].sum())


def _fit_dedupe(rows: list[list[str]], scorer: Scorer) -> float:
    """The lowest cut that is precise enough, or else the most precise one that still finds 45% of the matches."""
    scores, labels = _merge_scores(rows, scorer), np.array([row[2] == "1" for row in rows])
    cuts = [cut for cut in np.arange(500, 1000, 5) / 1000 if (scores[labels] >= cut).mean() >= 0.45] or [0.5]
    return max(cuts, key=lambda cut: min(labels[scores >= cut].mean(), _DEDUPE_PRECISION))


def _fit_mine(rows: list[list[str]], scorer: Scorer) -> tuple[float, float]:
    """The threshold and margin with the best recall among those that are precise enough, over several shuffles."""
    cuts, results = list(product(np.arange(5, 10) / 10, _MARGINS)), []
    for piles in (Piles.of(rows, seed) for seed in range(8)):
        found = find_translations(piles.zh, piles.lo, scorer, *cuts[0])
        passing = ([pair[:2] for pair in found if pair.score >= cut and pair.margin >= margin] for cut, margin in cuts)
        results.append(list(map(piles.judge, passing)))
    precision, recall = np.mean(results, 0).T
    return cuts[np.lexsort((recall, np.minimum(precision, _MINE_PRECISION)))[-1]]


def fit(bench: Bench) -> None:
    """Print the default cuts, chosen on covid/train and lo/news/dev."""
    covid, zh = _rows(bench, "zh/covid/train"), simtool.load("zh")
    faqs = [Faq.of(covid[start : start + 2000]) for start in range(0, len(covid) - 1000, 2000)]  # of a usual size
    nearness = _fit_nearness(faqs, zh)
    print(f"SEARCH_THRESHOLD = {_fit_search(faqs, zh, nearness):g}")
    print(f"SEARCH_NEARNESS = {nearness:.1f}")
    print(f"DEDUPE_THRESHOLD = {_fit_dedupe(covid, zh):g}")
    threshold, margin = _fit_mine(_rows(bench, "lo/news/dev"), simtool.load("zh-lo"))
    print(f"MINE_THRESHOLD = {threshold:g}")
    print(f"MINE_MARGIN = {margin:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--fit", action="store_true", help="fit the default cuts instead of reporting")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (fit if arguments.fit else run)(Bench(arguments.data, Path(scratch)))
