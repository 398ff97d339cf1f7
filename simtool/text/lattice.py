"""Every place where the words of a lexicon occur in a text."""

from collections.abc import Sequence

import ahocorasick


class WordMatcher:
    """Finds words of two or more characters, overlapping ones too, in one pass over a text."""

    def __init__(self, words: Sequence[str]) -> None:
        self._automaton = ahocorasick.Automaton()
        for index, word in enumerate(words):
            if len(word) > 1 and word not in self._automaton:
                self._automaton.add_word(word, (len(word), index))
        self._automaton.make_automaton()

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """Each occurrence as its start, its exclusive end and the word's index, sorted by start and then end."""
        if not self._automaton:
            return []
        return sorted([(last + 1 - length, last + 1, index) for last, (length, index) in self._automaton.iter(text)])
