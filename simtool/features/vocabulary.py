"""Tokens to row numbers of an embedding table."""

from collections import Counter
from collections.abc import Iterable, Sequence
from zlib import crc32

BUCKETS = 512  # rows for unknown tokens, chosen by hash, so that two different unknown words differ
FIRST = 1 + BUCKETS  # row 0 is padding


def checksum(token: str) -> int:
    """A hash that is the same in every process."""
    return crc32(token.encode(errors="surrogatepass"))


def frequent(counts: Counter[str], min_count: int, known: Sequence[str] = ()) -> list[str]:
    """The known tokens in their order, then the others that occur often enough, commonest first."""
    old = set(known)
    return [*known, *(token for token, count in counts.most_common() if count >= min_count and token not in old)]


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.rows = {token: row for row, token in enumerate(tokens, FIRST)}
        self.size = FIRST + len(tokens)

    def ids(self, tokens: Iterable[str]) -> list[int]:
        row = self.rows.get
        return [row(token) or 1 + checksum(token) % BUCKETS for token in tokens]
