"""Lao parts of speech: laonlp's averaged perceptron, with each word's features summed once instead of at every use."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from simtool.text.laonlp_data import perceptron

_START, _END = ("-START-", "-START2-"), ("-END-", "-END2-")


def _context_form(word: str) -> str:
    """How the model's features name a word."""
    if word in _START or word in _END:
        return word
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[0].isdigit():
        return "!YEAR" if word.isdigit() and len(word) == 4 else "!DIGITS"
    return word


class LaoTagger:
    def __init__(self) -> None:
        tags, self._weights, self._fixed, self._spellings = perceptron()
        self._tags = sorted(tags, reverse=True)  # a tie goes to the last tag, as in laonlp
        self._columns = {tag: column for column, tag in enumerate(self._tags)}
        self._by_word = lru_cache(maxsize=1 << 15)(self._word_scores)
        self._by_history = lru_cache(maxsize=1 << 16)(self._history_scores)

    def _sum(self, *features: str) -> np.ndarray:
        scores = [0.0] * len(self._tags)
        for feature in features:
            for tag, weight in self._weights.get(feature, {}).items():
                scores[self._columns[tag]] += weight
        return np.array(scores)

    def _word_scores(self, word: str) -> np.ndarray:
        """What a word adds to each tag's score when it stands at -2, -1, 0, +1 and +2: (5, tags)."""
        form = _context_form(word)
        return np.array(
            [
                self._sum(f"i-2 word {form}"),
                self._sum(f"i-1 word {form}", f"i-1 suffix {form[-3:]}"),
                self._sum("bias", f"i suffix {word[-3:]}", f"i pref1 {word[0]}", f"i word {form}"),
                self._sum(f"i+1 word {form}", f"i+1 suffix {form[-3:]}"),
                self._sum(f"i+2 word {form}"),
            ]
        )

    def _history_scores(self, last: str, before: str, word: str) -> np.ndarray:
        history = f"i-1 tag {last}", f"i-2 tag {before}", f"i tag+i-2 tag {last} {before}"
        return self._sum(*history, f"i-1 tag+i word {last} {_context_form(word)}")

    def tag(self, folded_words: Sequence[str]) -> list[str]:
        """The tag of each word of a sentence, in laonlp's tag set."""
        # The model learned from text that was not folded.
        words = [self._spellings.get(word) or word.replace("ຳ", "\u0ecdາ") for word in folded_words]
        around = np.array([self._by_word(word) for word in (*_START, *words, *_END)])
        scores = np.sum([around[place : place + len(words), place] for place in range(5)], axis=0)
        tags = list(reversed(_START))
        for word, row in zip(words, scores, strict=True):
            fixed = self._fixed.get(word)
            tags.append(fixed or self._tags[(row + self._by_history(tags[-1], tags[-2], word)).argmax()])
        return tags[2:]


@cache
def lao_tagger() -> LaoTagger:
    return LaoTagger()
