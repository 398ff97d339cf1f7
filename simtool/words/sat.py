"""Sememe attention over the target word (SAT): skip-gram in which a word is a weighted sum of its senses.

Niu, Xie, Liu and Sun, "Improved Word Representation Learning with Sememes".
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simtool.errors import SimtoolError
from simtool.formats.lexicon import Entry
from simtool.formats.vectors import Vectors
from simtool.terminal import log, progress
from simtool.text.fold import fold
from simtool.words.corpus import END, Corpus
from simtool.words.kernels import kernel, prefetch, side_by_side
from simtool.words.settings import Settings

Senses = tuple[tuple[str, ...], ...]

_JOB = 20_000  # words
_AHEAD = 4  # rows


class _Network(NamedTuple):
    """A sense is the mean of its sememes plus a vector of its own, which tells 苹果 from other fruit."""

    first_sense: np.ndarray  # word w has the senses first_sense[w]:first_sense[w + 1]
    first_sememe: np.ndarray  # sense s has sememe_ids[first_sememe[s]:first_sememe[s + 1]]
    sememe_ids: np.ndarray
    sememes: np.ndarray  # (sememes, dim)
    own: np.ndarray  # (senses, dim)
    contexts: np.ndarray  # (words, dim)
    usage: np.ndarray  # (senses,): the attention that each has had


def train_sat(corpus: Corpus, settings: Settings, lexicon: Sequence[Entry]) -> Vectors:
    """Vectors for words, and then for their senses, named `word#1`, `word#2` in the lexicon's order."""
    words, senses = _inventory(corpus.words, lexicon)
    random = np.random.default_rng(settings.seed)
    network = _network(senses, len(corpus.words), settings.dim, random)
    noise = corpus.noise()
    chunks = sum(1 for _ in corpus.chunks(_JOB))

    def jobs() -> Iterator[tuple[np.ndarray, np.float32, np.uint64]]:
        for epoch in range(settings.epochs):
            for number, ids in enumerate(corpus.thinned(_JOB, settings.sample, random)):
                left = 1 - (epoch + number / chunks) / settings.epochs
                yield ids, np.float32(settings.rate * left), random.integers(2**63, dtype=np.uint64)

    def step(job: tuple[np.ndarray, np.float32, np.uint64]) -> None:
        _descend(*job, network, noise, settings.window, settings.negatives)

    with progress("Training", chunks * settings.epochs) as advance:
        for _ in side_by_side(step, jobs(), settings.threads):
            advance(1)
    return _vectors(words, senses, network)


def _inventory(seen: list[str], lexicon: Sequence[Entry]) -> tuple[list[str], list[Senses]]:
    """The corpus's words, then the lexicon's other words whose senses can be built from sememes that it uses."""
    entries = {fold(entry.word): entry for entry in lexicon if entry.senses}
    folded = [fold(word) for word in seen]
    senses = [entries[word].senses if word in entries else () for word in folded]
    if not any(senses):
        raise SimtoolError(
            "no word of the corpus has senses in the lexicon. Build it with `simtool lexicon --hownet F`."
        )
    learned = {sememe for word in senses for sense in word for sememe in sense}
    for word in folded:
        entries.pop(word, None)
    unseen = [entry for entry in entries.values() if all(learned.intersection(sense) for sense in entry.senses)]
    log.info(
        "%s words of the corpus have senses; %s more of the lexicon get vectors from their sememes alone.",
        f"{sum(map(bool, senses)):,}",
        f"{len(unseen):,}",
    )
    # word2vec's format cannot hold a space in a word
    unseen = [entry for entry in unseen if len(entry.word.split()) == 1]
    return seen + [entry.word for entry in unseen], senses + [entry.senses for entry in unseen]


def _network(senses: list[Senses], contexts: int, dim: int, random: np.random.Generator) -> _Network:
    padded = [word or ((),) for word in senses]  # a word with no senses is one sense with no sememes
    flat = [sense for word in padded for sense in word]
    numbers: dict[str, int] = {}
    sememe_ids = [numbers.setdefault(sememe, len(numbers)) for sense in flat for sememe in sense]
    return _Network(
        first_sense=np.cumsum([0, *map(len, padded)]),
        first_sememe=np.cumsum([0, *map(len, flat)]),
        sememe_ids=np.array(sememe_ids, np.int64),
        sememes=(random.random((len(numbers), dim), np.float32) - 0.5) / dim,
        own=(random.random((len(flat), dim), np.float32) - 0.5) / dim,
        contexts=np.zeros((contexts, dim), np.float32),
        usage=np.full(len(flat), 1e-6),
    )


def _means(weights: np.ndarray, members: np.ndarray, first: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The weighted mean of each group of vectors; zero for an empty group."""
    groups = csr_array((weights.astype(np.float32), members, first), (len(first) - 1, len(vectors)))
    return groups @ vectors / np.maximum(groups.sum(axis=1), 1e-9)[:, None]


def _vectors(words: list[str], senses: list[Senses], network: _Network) -> Vectors:
    ids = network.sememe_ids
    by_sense = network.own + _means(np.ones(len(ids)), ids, network.first_sememe, network.sememes)
    by_word = _means(network.usage, np.arange(len(by_sense)), network.first_sense, by_sense)
    named = {
        f"{word}#{number + 1}": first + number
        for word, own, first in zip(words, senses, network.first_sense.tolist(), strict=False)
        for number in range(len(own))
    }
    plain = [row for row, word in enumerate(words) if word not in named]  # the text may hold a token such as C#1
    return Vectors(
        [*(words[row] for row in plain), *named], np.vstack([by_word[plain], by_sense[list(named.values())]])
    )


@kernel
def _descend(
    ids: np.ndarray,
    rate: np.float32,
    state: np.uint64,
    network: _Network,
    noise: np.ndarray,
    window: int,
    negatives: int,
) -> None:
    first_sense, first_sememe, sememe_ids, sememes, own, contexts, usage = network
    dim, most = own.shape[1], np.diff(first_sense).max()
    means, attention = np.empty((most, dim), np.float32), np.empty(most, np.float32)
    around, target, gradient = np.empty(dim, np.float32), np.empty(dim, np.float32), np.empty(dim, np.float32)
    rows = np.empty(2 * window * (negatives + 1), np.int32)
    for place in range(len(ids)):
        word = ids[place]
        if word == END:
            continue
        # The context words come first in `rows`, then the noise words.
        state = _next(state)
        reach, near = 1 + _below(state, window), 0
        for direction in (-1, 1):
            for distance in range(1, reach + 1):
                other = ids[place + direction * distance]  # index -1 finds the END that closes the chunk
                if other == END:
                    break
                rows[near] = other
                near += 1
        if near == 0:
            continue
        used = near * (negatives + 1)
        for slot in range(near, used):
            state = _next(state)
            rows[slot] = noise[_below(state, len(noise))]

        first, count = first_sense[word], first_sense[word + 1] - first_sense[word]
        for sense in range(count):
            start, stop = first_sememe[first + sense], first_sememe[first + sense + 1]
            means[sense] = 0
            for link in range(start, stop):
                _add(means[sense], np.float32(1 / (stop - start)), sememes[sememe_ids[link]])
        # Only the sememes draw attention. If a sense's own vector did, senses could trade meanings.
        attention[0] = 1
        if count > 1:
            around[:] = 0
            for slot in range(near):
                _add(around, np.float32(1 / near), contexts[rows[slot]])
            for sense in range(count):
                attention[sense] = _dot(means[sense], around)
            weights = np.exp(attention[:count] - attention[:count].max())
            attention[:count] = weights / weights.sum()
        target[:] = 0
        for sense in range(count):
            _add(target, attention[sense], means[sense])
            _add(target, attention[sense], own[first + sense])

        gradient[:] = 0
        for slot in range(used):
            prefetch(contexts, rows[min(slot + _AHEAD, used - 1)])
            context = contexts[rows[slot]]
            step = rate * (np.float32(slot < near) - np.float32(1) / (np.float32(1) + np.exp(-_dot(target, context))))
            for k in range(dim):
                gradient[k] += step * context[k]
                context[k] += step * target[k]

        # The attention is held fixed here. A gradient through it would let it copy the context that is to be predicted.
        for sense in range(count):
            start, stop = first_sememe[first + sense], first_sememe[first + sense + 1]
            usage[first + sense] += attention[sense]
            _add(own[first + sense], attention[sense], gradient)
            for link in range(start, stop):
                _add(sememes[sememe_ids[link]], attention[sense] / np.float32(stop - start), gradient)


@kernel
def _next(state: np.uint64) -> np.uint64:
    """Knuth's 64-bit linear congruential generator: a job's draws depend on its seed alone."""
    return state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@kernel
def _below(state: np.uint64, limit: int) -> np.int64:
    return np.int64((state >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@kernel
def _dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@kernel
def _add(total: np.ndarray, scale: np.float32, vector: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += scale * vector[k]
