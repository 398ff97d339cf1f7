"""Non-matches for matching rows, drawn from the other rows' second texts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from simtool.text.script import language
from simtool.training.split import components

_LONGEST = 4095  # longer texts all count as this long
_LENGTH_SLACK = 0.1
_FEWEST_CHOICES = 4  # on either side of the true partner, where few texts are about as long
_TRIES = 5  # for a near neighbour, and then again for a similar length, before any text will do


class _Shelves:
    """Texts filed under keys, and within a key by length."""

    def __init__(self, keys: np.ndarray, texts: np.ndarray, lengths: np.ndarray) -> None:
        places = keys * (_LONGEST + 1) + lengths[texts]
        order = np.argsort(places, kind="stable")
        self._places, self.texts = places[order], texts[order]

    def span(self, keys: np.ndarray, lengths: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Where each key's texts start and stop: all of them, or those of about the given length."""
        start = keys * (_LONGEST + 1)
        stop = start + _LONGEST + 1
        if lengths is not None:
            slack = np.ceil(lengths * _LENGTH_SLACK).astype(np.int64)
            start, stop = start + np.maximum(lengths - slack, 0), np.minimum(start + lengths + slack + 1, stop)
        return np.searchsorted(self._places, start), np.searchsorted(self._places, stop)

    def pick(self, start: np.ndarray, stop: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A text from each span, or -1 where it is empty."""
        picked = np.full(len(start), -1)
        some = start < stop
        picked[some] = self.texts[rng.integers(start[some], stop[some])]
        return picked


class _Bigrams:
    """An index from character pairs to the candidates that hold them. A pair belongs to one language."""

    def __init__(self, texts: Sequence[str], languages: np.ndarray, lengths: np.ndarray, pool: np.ndarray) -> None:
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
        owners = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
        inside = owners[1:] == owners[:-1]
        owners = owners[1:][inside]
        pairs = (codes[:-1] << 21 | codes[1:])[inside] | languages[owners] << 42
        self._grams = np.unique(pairs, return_inverse=True)[1]
        drawable = np.isin(owners, pool)
        self.shelves = _Shelves(self._grams[drawable], owners[drawable], lengths)
        others = np.bincount(self._grams[drawable], minlength=len(pairs))[self._grams] - drawable
        # The very rarest pairs mostly lead to a text's own matches, so the weight falls slowly.
        weights = np.where(others > 0, np.maximum(others, 1) ** -0.5, 0)
        self._sums = np.concatenate([[0], np.cumsum(weights)])
        self._starts = np.searchsorted(owners, np.arange(len(texts) + 1))

    def rare(self, texts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A character pair of each text, the rarer the likelier, or -1 if it shares none."""
        low, high = self._sums[self._starts[texts]], self._sums[self._starts[texts + 1]]
        grams = np.full(len(texts), -1)
        some = low < high
        places = np.searchsorted(self._sums, rng.uniform(low[some], high[some]), side="right") - 1
        grams[some] = self._grams[np.minimum(places, len(self._grams) - 1)]
        return grams


class NegativeSampler:
    """Draws non-matches. `texts` are distinct and folded; a row is `first[i]`, `second[i]` and `matches[i]`.

    A new pair keeps its row's first text and the language of its second. It never joins texts that a chain
    of matches connects, and repeats neither a given row nor another new pair.
    """

    def __init__(self, texts: Sequence[str], first: np.ndarray, second: np.ndarray, matches: np.ndarray) -> None:
        self._texts = texts
        self._first, self._second = np.asarray(first, np.int64), np.asarray(second, np.int64)
        self._rows = np.flatnonzero(matches)
        self._groups = np.asarray(components(first, second, matches, len(texts)), np.int64)
        self._languages = np.unique([str(language(text)) for text in texts], return_inverse=True)[1].astype(np.int64)
        self._lengths = np.array([min(len(text), _LONGEST) for text in texts], np.int64)
        self._pool = np.unique(self._second[self._lengths[self._second] > 0])
        self._by_language = _Shelves(self._languages[self._pool], self._pool, self._lengths)
        self._by_group = _Shelves(self._group_key(self._pool, self._pool), self._pool, self._lengths)
        self._given = np.unique(self._pair_key(self._first, self._second))

    def draw(
        self, count: int, rng: np.random.Generator, *, hard: float = 0.0, similar_length: float = 0.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each matching row, `count` times its number and a new second text; fewer if the texts run out.

        A share `hard` is drawn from near neighbours, and a share `similar_length` from texts about as long as
        the true partner, as far as there are such texts.
        """
        rows = np.repeat(self._rows, min(count, len(self._pool)))
        first, partner = self._first[rows], self._second[rows]
        near, alike = rng.random(len(rows)) < hard, rng.random(len(rows)) < similar_length
        drawn = np.full(len(rows), -1)
        taken = self._given

        def offer(slots: np.ndarray, texts: np.ndarray) -> None:
            nonlocal taken
            fit = (texts >= 0) & (self._groups[texts] != self._groups[first[slots]])
            slots, texts = slots[fit], texts[fit]
            keys, earliest = np.unique(self._pair_key(first[slots], texts), return_index=True)
            places = np.searchsorted(taken, keys)
            new = taken[np.minimum(places, len(taken) - 1)] != keys
            drawn[slots[earliest[new]]] = texts[earliest[new]]
            taken = np.insert(taken, places[new], keys[new])

        for _ in range(_TRIES):
            if len(slots := np.flatnonzero(near & (drawn < 0))):
                offer(slots, self._neighbours(first[slots], partner[slots], alike[slots], rng))
        for attempt in range(_TRIES):
            if len(slots := np.flatnonzero(alike & (drawn < 0))):
                offer(slots, self._as_long(partner[slots], (_FEWEST_CHOICES + count) * attempt, rng))
        slots = np.flatnonzero(drawn < 0)
        offsets = rng.integers(2**62, size=len(rows))
        for step in range(2 * min(count, len(self._pool)) + 32):  # a clash moves on to the next candidate
            if not len(slots):
                break
            offer(slots, self._strangers(first[slots], partner[slots], offsets[slots] + step))
            slots = slots[drawn[slots] < 0]
        return rows[drawn >= 0], drawn[drawn >= 0]

    @cached_property
    def _bigrams(self) -> _Bigrams:
        return _Bigrams(self._texts, self._languages, self._lengths, self._pool)

    def _pair_key(self, one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.minimum(one, other) * len(self._texts) + np.maximum(one, other)

    def _group_key(self, language_of: np.ndarray, group_of: np.ndarray) -> np.ndarray:
        return self._languages[language_of] * len(self._texts) + self._groups[group_of]

    def _neighbours(
        self, first: np.ndarray, partner: np.ndarray, alike: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        from_first = (rng.random(len(first)) < 0.5) & (self._languages[first] == self._languages[partner])
        grams = self._bigrams.rare(np.where(from_first, first, partner), rng)
        shelves = self._bigrams.shelves
        start, stop = shelves.span(grams)
        start[alike], stop[alike] = shelves.span(grams[alike], self._lengths[partner[alike]])
        return shelves.pick(start, stop, rng)

    def _as_long(self, partner: np.ndarray, widening: int, rng: np.random.Generator) -> np.ndarray:
        low, high = self._by_language.span(self._languages[partner])
        start, stop = self._by_language.span(self._languages[partner], self._lengths[partner])
        return self._by_language.pick(np.maximum(start - widening, low), np.minimum(stop + widening, high), rng)

    def _strangers(self, first: np.ndarray, partner: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Texts in the partner's language and outside the group, however much of the data the group holds."""
        shelves = self._by_group
        language_key = self._languages[partner] * len(self._texts)
        low, high = shelves.span(language_key)[0], shelves.span(language_key + len(self._texts))[0]
        own_start, own_stop = shelves.span(self._group_key(partner, first))
        choices = high - low - (own_stop - own_start)
        places = low + offsets % np.maximum(choices, 1)
        places += np.where(places >= own_start, own_stop - own_start, 0)
        return np.where(choices > 0, shelves.texts.take(places, mode="clip"), -1)
