"""`pair --dictionary`: rough translations, word by word, for when real ones are few."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product

from simtool.errors import SimtoolError
from simtool.text.fold import fold
from simtool.text.script import language
from simtool.text.segment import Segmenter

_LEAST_COVERAGE = 0.6  # of a text's words
_UNSEEN = 0.05  # the count of a word that no text has
_SURE = 0.3  # words that go together this often (Dice) in the given pairs count as translations too
_EVIDENCE = 200.0  # how much likelier a translation is when the given pairs always show the two words together


def _both_ways(entries: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    return {both for entry in entries if set(map(language, entry)) == {"zh", "lo"} for both in (entry, entry[::-1])}


def _choices(
    entries: set[tuple[str, str]], texts: Sequence[list[str]], pairs: Sequence[tuple[int, int]]
) -> dict[str, tuple[list[str], list[float]]]:
    """Each word's translations, with cumulative weights: usual words first, and those that the pairs bear out."""
    counts = Counter(word for words in texts for word in words)
    paired = Counter(word for pair in pairs for side in pair for word in set(texts[side]))
    together = Counter(both for a, b in pairs for both in product(set(texts[a]), set(texts[b])))

    def dice(one: str, other: str) -> float:
        return 2 * (together[one, other] + together[other, one]) / (paired[one] + paired[other] + 2)

    entries = entries | _both_ways(both for both, count in together.items() if count > 2 and dice(*both) > _SURE)
    meanings = Counter(word for word, _ in entries)
    found = defaultdict(list)
    for word, translation in sorted(entries):
        weight = ((counts[translation] + _UNSEEN) / meanings[translation]) ** 0.5 * (
            1 + _EVIDENCE * dice(word, translation) ** 2
        )
        found[word].append((translation, weight))
    return {word: ([t for t, _ in rows], list(accumulate(w for _, w in rows))) for word, rows in found.items()}


def glossed_pairs(
    texts: Sequence[str],
    pairs: Sequence[tuple[int, int]],
    count: int,
    dictionary: Sequence[tuple[str, str]],
    *,
    seed: int = 0,
) -> Iterator[tuple[str, str]]:
    """Up to `count` Chinese–Lao pairs, each a text and its gloss; half start from each language that has texts."""
    entries = _both_ways((fold(one), fold(other)) for one, other in dictionary)
    if not entries:
        raise SimtoolError("--dictionary has no row of one Chinese and one Lao word. Give such rows.")
    cut = list(map(Segmenter().cut, texts))
    choices, rng = _choices(entries, cut, pairs), random.Random(seed)
    sources = defaultdict(list)
    for text, words in zip(texts, cut, strict=True):
        own = [word in choices for word in words if language(word)]
        if own and sum(own) >= _LEAST_COVERAGE * len(own):
            sources[language(text)].append((text, words))
    sides = list(sources.items())
    for number in range(count if sides else 0):
        side, candidates = sides[number % len(sides)]
        text, words = rng.choice(candidates)
        gloss = "".join(
            rng.choices(choices[word][0], cum_weights=choices[word][1])[0] if word in choices else f" {word} "
            for word in words
            if word in choices or not language(word)
        )
        yield (text, fold(gloss)) if side == "zh" else (fold(gloss), text)
