"""Building a lexicon: the words of a corpus, with their counts and senses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from simtool.formats.lexicon import Entry
from simtool.text.fold import fold_all
from simtool.text.lattice import WordMatcher
from simtool.text.script import has_chinese
from simtool.text.segment import Segmenter
from simtool.words.discovery import discover_words

_DISCOVERY_SAMPLE = 3_000_000  # characters; it bounds the memory, since the rest of a corpus streams


def _head(texts: Iterator[str], characters: int) -> list[str]:
    head = []
    for text in texts:
        head.append(text)
        characters -= len(text) + 1
        if characters <= 0:
            break
    return head


def build_lexicon(
    texts: Iterable[str],
    *,
    words: Sequence[str] = (),
    senses: Mapping[str, tuple[tuple[str, ...], ...]] | None = None,
    min_count: int = 1,
    discover: bool = True,
) -> list[Entry]:
    """The words of folded texts, the most frequent first: the segmenter's, new ones, and those with `senses`.

    A word counts as often as it is a token. One that is never a token counts as often as it occurs inside or across
    tokens, where a lattice still finds it. The user's `words` are kept whatever their count.
    """
    senses, texts = senses or {}, iter(texts)
    user_words = {word for word in fold_all(words) if word}
    head = _head(texts, _DISCOVERY_SAMPLE)
    discovered = [Entry(word, 0) for word in discover_words(head)] if discover else []
    segmenter = Segmenter(words=words, lexicon=discovered)
    sought = [*user_words, *filter(has_chinese, senses)]
    matcher = WordMatcher(sought)
    tokens: Counter[str] = Counter()
    occurrences: Counter[str] = Counter()
    for text in chain(head, texts):
        tokens.update(segmenter.cut(text))
        occurrences.update([sought[index] for _, _, index in matcher.find(text)])
    for word in user_words:
        tokens[word] = tokens.pop(word.replace(" ", "_"), 0)
    counts = {word: tokens[word] or occurrences[word] for word in chain(tokens, occurrences)}
    entries = [
        Entry(word, count, senses.get(word, ()))
        for word, count in counts.items()
        if word in user_words or (count >= min_count and any(map(str.isalpha, word)))
    ]
    return sorted(entries, key=lambda entry: (-entry.count, entry.word))
