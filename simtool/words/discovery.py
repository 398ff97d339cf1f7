"""New words that jieba splits (花呗, 微粒贷): their parts stick together, and their neighbours vary."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from simtool.text.script import CHINESE

_RUNS = re.compile(f"[{CHINESE}]{{2,}}")
_LONGEST = 4  # characters
_MIN_COUNT = 5
_MIN_COHESION = 0.5  # normalised pointwise mutual information: 0 by chance, 1 for parts that only occur together
_MIN_ENTROPY = 1.0  # nats, on each side
# Grammar words and numerals stick to their neighbours without making words of them.
_NEVER_FIRST = frozenset(
    "的了吗呢吧啊呀么是在和与或及把被给让从为会要想我你他她它这那哪每另几不没未很太也都就还又再才第个一二两三四五六七八九十"
)
_NEVER_LAST = frozenset("的了吗呢吧啊呀么什是在和与或及把被给让会要想我你他她它们这那不没很也都就个些到里上下来去一")

_Parts = tuple[str, ...]


def _spans(tokens: list[str]) -> Iterator[tuple[int, int]]:
    """The stretches of two or more tokens that are short enough to be a word."""
    for start, token in enumerate(tokens):
        length = len(token)
        for end in range(start + 1, len(tokens)):
            length += len(tokens[end])
            if length > _LONGEST:
                break
            yield start, end + 1


def _cohesion(parts: _Parts, counts: Counter[_Parts], total: int) -> float:
    """The normalised pointwise mutual information at the weakest joint."""
    chance = max(counts[parts[:at]] * counts[parts[at:]] for at in range(1, len(parts))) / total**2
    share = counts[parts] / total
    return math.log(share / chance) / -math.log(share)


def _entropy(neighbours: Counter[str], count: int) -> float:
    """Each occurrence at the edge of a phrase counts as a neighbour of its own."""
    return math.log(count) - sum(times * math.log(times) for times in neighbours.values()) / count


def discover_words(texts: Iterable[str]) -> list[str]:
    """The new words of folded texts, the most frequent first. A repeated phrase counts once."""
    import rjieba

    phrases = [
        rjieba.cut(run, hmm=False) for run in dict.fromkeys(run for text in texts for run in _RUNS.findall(text))
    ]
    counts: Counter[_Parts] = Counter((token,) for tokens in phrases for token in tokens)
    total = counts.total()
    counts.update(tuple(tokens[start:end]) for tokens in phrases for start, end in _spans(tokens))
    cohesive = {
        parts
        for parts, count in counts.items()
        if count >= _MIN_COUNT
        and min(map(len, parts)) == 1 < len(parts)
        and parts[0] not in _NEVER_FIRST
        and parts[-1][-1] not in _NEVER_LAST
        and _NEVER_FIRST.isdisjoint(parts[1:-1])
        and _cohesion(parts, counts, total) >= _MIN_COHESION
    }
    left: dict[_Parts, Counter[str]] = defaultdict(Counter)
    right: dict[_Parts, Counter[str]] = defaultdict(Counter)
    for tokens in phrases:
        for start, end in _spans(tokens):
            if (parts := tuple(tokens[start:end])) in cohesive:
                left[parts].update(tokens[max(start - 1, 0) : start])
                right[parts].update(tokens[end : end + 1])
    free = [
        parts
        for parts in cohesive
        if min(_entropy(side[parts], counts[parts]) for side in (left, right)) >= _MIN_ENTROPY
    ]
    return ["".join(parts) for parts in sorted(free, key=lambda parts: (-counts[parts], parts))]
