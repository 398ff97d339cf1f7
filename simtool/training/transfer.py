"""`pair`: unlabelled pairs for a teacher to score. They need not be right or wrong, only worth a judgement."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from simtool.formats.options import ReadOptions
from simtool.formats.rows import read_texts
from simtool.text.fold import fold_all
from simtool.text.segment import Segmenter

Words = list[str]
_OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ")
_CANDIDATES = 8  # texts that share a word, of which the closest is taken
_LONGEST_SWAP = 3  # words
_ATTEMPTS = 5  # for each pair asked for, before a small input is taken as used up


def _difference(first: Words, second: Words) -> tuple[int, Words, Words]:
    """Where two texts start to differ, and what is left of each without their common start and end."""
    start, end, shortest = 0, 0, min(len(first), len(second))
    while start < shortest and first[start] == second[start]:
        start += 1
    while end < shortest - start and first[-1 - end] == second[-1 - end]:
        end += 1
    return start, first[start : len(first) - end], second[start : len(second) - end]


class _Maker:
    def __init__(
        self, texts: Sequence[str], pairs: Sequence[tuple[int, int]], topics: Sequence[str], seed: int
    ) -> None:
        self._random = random.Random(seed)
        segmenter = Segmenter()
        self._texts = [segmenter.cut(text) for text in texts]
        self._pairs = pairs
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self._texts):
            for word in dict.fromkeys(words):
                self._holders[word].append(number)
        self._rarity = {word: len(holders) ** -0.5 for word, holders in self._holders.items()}
        counts = Counter(word for text in fold_all(topics) for word in segmenter.cut(text))
        counts.update({word: len(holders) for word, holders in self._holders.items()})
        self._tags = {word: tagged[0][1] for word in counts if (tagged := segmenter.tag(word))}
        classes = defaultdict(list)
        for word, tag in self._tags.items():
            classes[tag].append(word)
        # Drawn by the root of their counts, so that rare words get their turn.
        self._classes = {
            tag: (words, list(accumulate(counts[w] ** 0.5 for w in words))) for tag, words in classes.items()
        }
        self._partners: dict[int, list[int]] = defaultdict(list)
        self._rewordings: dict[str, list[tuple[Words, Words]]] = defaultdict(list)
        for a, b in self._pairs:
            for one, other in ((a, b), (b, a)):
                self._partners[one].append(other)
                self._note_rewording(self._texts[one], self._texts[other])

    def _note_rewording(self, first: Words, second: Words) -> None:
        start, old, new = _difference(first, second)
        if not old and start:  # an insertion follows the word before it
            old, new = [first[start - 1]], [first[start - 1], *new]
        if old and max(len(old), len(new)) <= _LONGEST_SWAP:
            self._rewordings[old[0]].append((old, new))

    def _like(self, word: str) -> str:
        words, weights = self._classes.get(self._tags.get(word, ""), ([word], [1.0]))
        return self._random.choices(words, cum_weights=weights)[0]

    def _neighbour(self, number: int) -> int:
        words, choose = self._texts[number], self._random.choice
        own = set(words)

        def closeness(other: int) -> float:
            theirs = set(self._texts[other])
            return len(own & theirs) / len(own | theirs) if other != number else -1

        shared = self._random.choices(words, [self._rarity[word] for word in words], k=_CANDIDATES)
        return max((choose(self._holders[word]) for word in shared), key=closeness)

    def _start(self) -> tuple[int, int]:
        """A given pair, a text and its partner's partner, or a text and a near neighbour."""
        draw = self._random.random()
        if self._pairs and draw < 0.6:
            a, b = self._random.choice(self._pairs)
            if draw < 0.2:
                b = self._random.choice(self._partners[self._random.choice(self._partners[b])])
            elif draw < 0.3:
                b = self._random.choice(self._partners[b])
            return a, b
        a = self._random.randrange(len(self._texts))
        return a, self._neighbour(a)

    def _reword(self, words: Words) -> Words:
        """Make a change that some given pair shows."""
        for _ in words:
            place = self._random.randrange(len(words))
            if words[place] in self._rewordings:
                old, new = self._random.choice(self._rewordings[words[place]])
                if words[place : place + len(old)] == old:
                    return words[:place] + new + words[place + len(old) :]
        return self._replace(words)

    def _replace(self, words: Words) -> Words:
        place = self._random.randrange(len(words))
        return [*words[:place], self._like(words[place]), *words[place + 1 :]]

    def _span(self, words: Words) -> tuple[Words, Words, Words]:
        start = self._random.randrange(len(words))
        end = start + self._random.randint(1, _LONGEST_SWAP)
        return words[:start], words[start:end], words[end:]

    def _delete(self, words: Words) -> Words:
        before, _, after = self._span(words)
        return before + after

    def _move(self, words: Words) -> Words:
        before, span, after = self._span(words)
        rest = before + after
        place = self._random.choice([0, len(rest), self._random.randint(0, len(rest))])
        return rest[:place] + span + rest[place:]

    def _splice(self, words: Words) -> Words:
        """Go on, from one of its words, as another text does that has the word."""
        place = self._random.randrange(len(words))
        other = self._texts[self._random.choice(self._holders.get(words[place], [0]))]
        if words[place] not in other:
            return words
        there = other.index(words[place])
        return words[:place] + other[there:] if self._random.random() < 0.5 else other[:there] + words[place:]

    def _change_topic(self, first: Words, second: Words) -> tuple[Words, Words]:
        """Replace words that both texts have, so that the judgement carries over to another subject."""
        shared = [word for word in first if word in second and self._tags.get(word) in _OPEN_CLASSES]
        changes = {}
        for word in sorted(shared, key=lambda word: -self._rarity.get(word, 1))[: self._random.randint(1, 3)]:
            changes[word] = self._like(word) + (self._like(word) if self._random.random() < 0.25 else "")
        return [changes.get(word, word) for word in first], [changes.get(word, word) for word in second]

    def make(self, new_topics: float) -> tuple[str, str]:
        first, second = (self._texts[number] for number in self._start())
        edits: list[Callable[[Words], Words]] = [self._reword, self._splice, self._replace, self._delete, self._move]
        if self._random.random() < 0.5:
            first, second = second, first
        if self._random.random() < 0.2:
            second = first
        for _ in range(self._random.randint(1, 3) if first is second else self._random.choice([0, 0, 1, 2])):
            second = self._random.choices(edits, [5, 2, 1, 1.5, 0.5])[0](second) or second
        if self._random.random() < new_topics:
            first, second = self._change_topic(first, second)
        return "".join(first), "".join(second)


def read_sources(paths: Sequence[Path], options: ReadOptions) -> tuple[list[str], list[tuple[int, int]]]:
    """The distinct folded texts of files of lines or pairs, and the numbers of those that stand in one row."""
    numbers: dict[str, int] = {}
    pairs = []
    for path in paths:
        for batch in read_texts([path], options, scored=True):
            for row in zip(*map(fold_all, batch.texts), strict=True):
                found = [numbers.setdefault(text, len(numbers)) for text in row if text]
                if len(found) == 2:
                    pairs.append((found[0], found[1]))
    return list(numbers), pairs


def transfer_pairs(
    texts: Sequence[str], pairs: Sequence[tuple[int, int]], count: int, *, topics: Sequence[str] = (), seed: int = 0
) -> Iterator[tuple[str, str]]:
    """Up to `count` distinct pairs. `texts` are folded and not empty; `pairs` holds two of their numbers a row."""
    if not texts:
        return
    maker, seen = _Maker(texts, pairs, topics, seed), set[int]()
    for _ in range(count * _ATTEMPTS):
        first, second = maker.make(new_topics=0.6 if topics else 0.2)
        key = hash((min(first, second), max(first, second)))
        if first != second and key not in seen:
            seen.add(key)
            yield first, second
            if len(seen) == count:
                return
