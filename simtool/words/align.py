"""Move one language's word vectors into another's space, and measure whether that worked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.vectors import Vectors
from simtool.terminal import log
from simtool.words.lookup import Lookup
from simtool.words.mapping import blocks, crowding, learn_map, nearest, normalize
from simtool.words.settings import FREQUENT_WORDS

WordPairs = Sequence[tuple[str, str]]

_MAX_HELD_OUT = 1000  # source words
_CROWD = 20_000  # the source words against which a target word's crowding is measured
_WEAK = 0.3  # P@1


@dataclass(frozen=True)
class Alignment:
    vectors: Vectors
    precision: float | None  # P@1 on held-out source words, if there were any
    held_out: int


def align(
    source: Vectors,
    target: Vectors,
    dictionary: WordPairs | None = None,
    test: WordPairs | None = None,
    *,
    frequent: int = FREQUENT_WORDS,
    seed: int = 1,
) -> Alignment:
    """Both list their most frequent words first. Both matrices are overwritten, since a copy may not fit in memory.

    With no `dictionary`, numerals and other identical strings are the seeds.
    With no `test`, a trial run without a fifth of the seeds is measured on that fifth.
    """
    _check_shapes(source, target)
    lookups = Lookup(source.words), Lookup(target.words)
    seeds = _identical(source, lookups[1]) if dictionary is None else _covered(dictionary, *lookups, "dictionary")
    if test is not None:
        answers = _covered(test, *lookups, "test")
        if dictionary is None:  # we chose these seeds, so they give way
            seeds = seeds[~np.isin(seeds[:, 0], answers[:, 0])]
        answers = _unseen(answers, seeds)

    normalize(source.matrix)
    frame = normalize(target.matrix)
    mapping = trial = learn_map(source.matrix, target.matrix, seeds, frequent)
    if test is None:
        words = np.random.default_rng(seed).permutation(np.unique(seeds[:, 0]))
        held = np.isin(seeds[:, 0], words[: min((len(words) + 3) // 5, _MAX_HELD_OUT)])
        answers, trial = seeds[held], learn_map(source.matrix, target.matrix, seeds[~held], frequent)
    hits = _hits(source.matrix, target.matrix, trial, answers) if len(answers) else []
    for rows in blocks(*source.matrix.shape):
        source.matrix[rows] = frame.restore(source.matrix[rows] @ mapping)
    alignment = Alignment(source, sum(hits) / len(hits) if hits else None, len(hits))
    _report(alignment)
    return alignment


def _check_shapes(source: Vectors, target: Vectors) -> None:
    if not source.words or not target.words:
        raise SimtoolError(
            f"the {'target' if source.words else 'source'} holds no vectors. Train some with `simtool embed`."
        )
    if source.matrix.shape[1] != target.matrix.shape[1]:
        raise SimtoolError(
            f"the source has {source.matrix.shape[1]} dimensions and the target {target.matrix.shape[1]}. "
            "Train both with the same --dim."
        )


def _identical(source: Vectors, target: Lookup) -> np.ndarray:
    seeds = _found(np.arange(len(source.words)), target.rows(source.words))
    if not len(seeds):
        raise SimtoolError("the two vocabularies share no numeral or other string to start from. Give a --dictionary.")
    log.info(f"No dictionary: starting from {len(seeds):,} numerals and other strings that both vocabularies hold.")
    return seeds


def _found(source_rows: np.ndarray, target_rows: np.ndarray) -> np.ndarray:
    return np.column_stack([source_rows, target_rows])[np.minimum(source_rows, target_rows) >= 0]


def _covered(pairs: WordPairs, source: Lookup, target: Lookup, name: str) -> np.ndarray:
    """The rows of the pairs that have both words in the vocabularies, as (pairs, 2)."""
    left, right = [word for word, _ in pairs], [word for _, word in pairs]
    found = _found(source.rows(left), target.rows(right))
    coverage = f"{len(found):,} of the {len(pairs):,} {name} pairs have both words in the vocabularies"
    if len(found) < len(pairs) / 2 and (swapped := len(_found(source.rows(right), target.rows(left)))) > 2 * len(found):
        raise SimtoolError(
            f"{coverage}, but {swapped:,} would the other way round. Swap its columns, or the vector files."
        )
    if not len(found):
        raise SimtoolError(f"{coverage}. Give pairs of single words, segmented as the vectors' text was.")
    log.info(f"Coverage: {coverage} ({len(found) / len(pairs):.1%}).")
    return np.unique(found, axis=0)


def _unseen(answers: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    seen = np.isin(answers[:, 0], seeds[:, 0])
    if seen.all() or not len(seeds):
        raise SimtoolError("the test and the seeds have the same source words. Give a --test with other words.")
    if seen.any():
        log.info(f"Left out {seen.sum():,} test pairs whose source word is in the dictionary.")
    return answers[~seen]


def _hits(source: np.ndarray, target: np.ndarray, mapping: np.ndarray, answers: np.ndarray) -> list[bool]:
    """For each source word of `answers`, whether its nearest among all target words is one of its translations."""
    translations = defaultdict(set)
    for row, other in answers.tolist():
        translations[row].add(other)
    best = nearest(source[list(translations)] @ mapping, target, crowding(target, source[:_CROWD] @ mapping))
    return [found in right for found, right in zip(best.tolist(), translations.values(), strict=True)]


def _report(alignment: Alignment) -> None:
    if alignment.precision is None:
        log.warning(
            "Warning: the alignment is unchecked, and from one seed word it has likely failed. Give more pairs."
        )
        return
    log.info(f"P@1 {alignment.precision:.1%} on {alignment.held_out:,} held-out words.")
    if alignment.precision < _WEAK:
        log.warning(
            "Warning: the alignment is weak or has failed: most words do not land on their translation. "
            "It needs more seed pairs, or vectors from more text on similar subjects."
        )
    elif alignment.held_out < 20:
        log.warning(
            "Warning: so few words say little about the alignment. Check it with a --test of 100 pairs or more."
        )
