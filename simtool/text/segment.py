"""Folded text into words or characters, and their parts of speech."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from simtool.formats.lexicon import Entry
from simtool.text.fold import fold, fold_all
from simtool.text.lao_words import CLUSTER, cut_lao
from simtool.text.lattice import WordMatcher
from simtool.text.negation import is_negator
from simtool.text.script import LAO, has_chinese, has_lao
from simtool.text.tags import from_jieba, from_laonlp

if TYPE_CHECKING:
    from rjieba import Jieba

SEGMENTER_VERSION = 1

_ALPHABETS = "À-ÖØ-öø-\u052f\u1e00-\u1fff"  # accented Latin, Greek and Cyrillic
# What jieba would cut into single characters: Lao, words of other alphabets, and numbers such as -5 and 1,000.
_NOT_FOR_JIEBA = re.compile(
    rf"([{LAO}]+|(?<![0-9a-z%.])(?:[a-z]*+[{_ALPHABETS}][a-z{_ALPHABETS}]*"
    r"|(?:(?<![0-9],)-?[0-9]{1,3}(?:,[0-9]{3})++(?![0-9])|-[0-9]++)(?:\.[0-9]+)?%?))"
)
_HINT = re.compile(f"[{LAO}{_ALPHABETS}]|[-,][0-9]")
# Two neighbours that no user word may part: Latin letters and digits, or the parts of a Lao cluster.
_JOINED = re.compile("[0-9a-z][0-9a-z]|[ເ-ໄ].|.[ະ-ຽ\u0ec8-\u0ecd]")
_JIEBA_CORPUS = 60_000_000  # the sum of the counts in jieba's dictionary


class Unit(StrEnum):
    char = "char"
    word = "word"


class Segmenter:
    """Cuts folded text: Chinese with jieba, Lao with laonlp's dictionaries.

    `words` are kept whole wherever they occur. The words of a `lexicon` join jieba's dictionary and compete with
    its own. Stop words are dropped, except for negators. A space inside a user word becomes `_` in its token.
    """

    def __init__(
        self,
        unit: Unit = Unit.word,
        words: Sequence[str] = (),
        stop_words: Sequence[str] = (),
        lexicon: Sequence[Entry] = (),
    ) -> None:
        self._unit = Unit(unit)
        self._lexicon = [entry._replace(word=word) for entry in lexicon if (word := fold(entry.word))]
        self._words = frozenset(fold_all(words))
        self._stop_words = frozenset(word for word in fold_all(stop_words) if not is_negator(word))

    @cached_property
    def _jieba(self) -> "Jieba":
        import rjieba

        if not self._lexicon:
            return rjieba._DEFAULT_JIEBA  # loaded by the import, and never changed
        jieba = rjieba.Jieba()
        scale = _JIEBA_CORPUS / max(1, sum(entry.count for entry in self._lexicon))
        for word, count, senses in self._lexicon:
            if not jieba.has_word(word):
                # The count of a HowNet word may come from chance meetings of its characters, so it is not used.
                jieba.add_word(word, max(jieba.suggest_freq(word), 0 if senses else int(count * scale)), "n")
        return jieba

    @cached_property
    def _whole_words(self) -> WordMatcher | None:
        """The user's words, and the lexicon's words that jieba cannot learn, such as Lao ones."""
        mixed = (word for word, _, _ in self._lexicon if not (word.isalpha() and has_chinese(word)))
        words = [*self._words, *(word for word in mixed if len(self._cut_words(word)) > 1)]
        return WordMatcher(words) if words else None

    def _cut_words(self, text: str) -> list[str]:
        if not _HINT.search(text):
            return self._cut_chinese(text)
        tokens: list[str] = []
        for place, piece in enumerate(_NOT_FOR_JIEBA.split(text)):
            if place % 2:
                tokens += cut_lao(piece) if has_lao(piece) else [piece]
            elif piece.strip():
                tokens += self._cut_chinese(piece)
        return tokens

    def _cut_chinese(self, text: str) -> list[str]:
        tokens = self._jieba.cut(text)
        return " ".join(tokens).split() if " " in text or "\n" in text else tokens

    def _cut_around(self, text: str, words: WordMatcher) -> Iterator[str]:
        """Take the leftmost and then longest user words, and cut what lies between them."""
        longest = {
            start: end
            for start, end, _ in words.find(text)
            if not (start and _JOINED.match(text, start - 1)) and not _JOINED.match(text, end - 1)
        }
        done = 0
        for start, end in longest.items():
            if start >= done:
                yield from self._cut_words(text[done:start])
                yield text[start:end].replace(" ", "_")
                done = end
        yield from self._cut_words(text[done:])

    def _tokens(self, text: str) -> list[str]:
        if self._unit is Unit.char:
            pieces = text.split()
            return [c for piece in pieces for c in CLUSTER.findall(piece)] if has_lao(text) else list("".join(pieces))
        return list(self._cut_around(text, self._whole_words)) if self._whole_words else self._cut_words(text)

    def cut(self, text: str) -> list[str]:
        tokens = self._tokens(text)
        return [token for token in tokens if token not in self._stop_words] if self._stop_words else tokens

    def tag(self, text: str) -> list[tuple[str, str]]:
        """The tokens of `cut`, each with its Universal POS tag."""
        tokens = self._tokens(text)
        if has_lao(text):
            from simtool.text.lao_tagger import lao_tagger

            tags = map(_tag_beside_lao, tokens, lao_tagger().tag(tokens))
        else:
            tags = map(_tag_chinese, tokens)
        return [(token, tag) for token, tag in zip(tokens, tags, strict=True) if token not in self._stop_words]


@lru_cache(maxsize=1 << 16)
def _tag_chinese(word: str) -> str:
    """jieba's tags depend on the word alone. A user word that it would split is taken for a name."""
    import rjieba

    parts = rjieba.tag(word)
    return from_jieba(word, parts[0][1] if len(parts) == 1 else "nz" if has_chinese(word) else "eng")


@lru_cache(maxsize=1 << 16)
def _tag_beside_lao(word: str, laonlp_tag: str) -> str:
    return _tag_chinese(word) if has_chinese(word) else from_laonlp(word, laonlp_tag)
