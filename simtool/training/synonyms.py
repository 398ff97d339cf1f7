"""Variants of a text in which some words give way to their synonyms."""

import re
from collections.abc import Iterable, Sequence
from random import Random

from simtool.text.fold import fold, fold_all
from simtool.text.negation import is_negator, negations
from simtool.text.numbers import numbers
from simtool.training.contrasts.sentence import Sentence

_GUARDED = re.compile("[0-9不没未无非别勿否零〇一二两三四五六七八九十百千万亿半几]")
_SHARE = 0.25  # of the replaceable words in a text, beyond the one that is always replaced
_MOST_SYNONYMS = 8  # of a group: a thesaurus lists the common ones first
_TRIES = 4  # for each variant


class SynonymReplacer:
    """Never replaces or writes a word that holds a negator or a numeral."""

    def __init__(self, groups: Iterable[Sequence[str]]) -> None:
        self._synonyms: dict[str, list[str]] = {}
        for group in groups:
            words = [word for word in fold_all(group) if word and not _GUARDED.search(word) and not is_negator(word)]
            for word in words:
                if others := [other for other in words[:_MOST_SYNONYMS] if other != word]:
                    self._synonyms.setdefault(word, []).extend(others)

    def variants(self, text: str, copies: int = 2, seed: int = 0) -> list[str]:
        """At most `copies` folded variants. They depend on the folded text and the seed alone."""
        text = fold(text)
        spans = Sentence(text).find(self._synonyms)
        if not spans:
            return []
        rng = Random(f"{seed} {text}".encode(errors="replace"))
        guarded = negations(text), numbers(text)
        made: dict[str, None] = {}
        misses = 0
        while len(made) < copies and misses < _TRIES:
            variant, always = text, rng.choice(spans)
            for start, end in reversed(spans):
                if (start, end) == always or rng.random() < _SHARE:
                    variant = variant[:start] + rng.choice(self._synonyms[text[start:end]]) + variant[end:]
            # A new word can also make or break a number or a question with its neighbours, as in 喜欢不喜欢.
            if variant in made or (negations(variant), numbers(variant)) != guarded:
                misses += 1
            else:
                made[variant], misses = None, 0
        return list(made)
