"""The ways to train and align word vectors, and their settings."""

from dataclasses import dataclass
from enum import StrEnum

from simtool.machine import thread_count

FREQUENT_WORDS = 4000  # of each language, among which `align` induces pairs


class Method(StrEnum):
    cbow = "cbow"
    skipgram = "skipgram"
    glove = "glove"
    sat = "sat"


@dataclass(frozen=True)
class Settings:
    dim: int
    epochs: int
    window: int
    negatives: int
    sample: float  # words with more than this share of the text are skipped at random
    rate: float
    seed: int
    threads: int


@dataclass(frozen=True)
class _Lead:
    """What suits a method on up to some tens of millions of words."""

    words_seen: float  # epochs × corpus size
    min_epochs: int
    window: int
    negatives: int
    rate: float


_LEADS = {
    Method.cbow: _Lead(words_seen=100e6, min_epochs=5, window=10, negatives=10, rate=0.05),
    Method.skipgram: _Lead(words_seen=25e6, min_epochs=3, window=10, negatives=5, rate=0.025),
    Method.sat: _Lead(words_seen=25e6, min_epochs=3, window=10, negatives=5, rate=0.025),
    Method.glove: _Lead(words_seen=50e6, min_epochs=8, window=10, negatives=1, rate=0.1),
}
_MAX_EPOCHS = 50
_LARGE = 50e6  # words; from here on, half the window finds contexts enough


@dataclass(frozen=True)
class EmbedOptions:
    """What users can choose. None leaves a choice to the size of the corpus."""

    method: Method = Method.cbow
    dim: int = 100
    epochs: int | None = None
    window: int | None = None
    min_count: int | None = None
    negatives: int | None = None
    sample: float | None = None
    rate: float | None = None
    seed: int = 1
    threads: int | None = None

    def settle(self, size: int) -> Settings:
        """The settings for a corpus of `size` words: the smaller it is, the more often and widely it is read."""
        lead = _LEADS[self.method]
        return Settings(
            dim=self.dim,
            epochs=self.epochs or min(max(round(lead.words_seen / size), lead.min_epochs), _MAX_EPOCHS),
            window=self.window or (lead.window if size < _LARGE else lead.window // 2),
            negatives=lead.negatives if self.negatives is None else self.negatives,
            # In a tiny corpus every word has a large share, so spare those seen under 100 times.
            sample=min(max(1e-4, 100 / size), 0.5) if self.sample is None else self.sample,
            rate=self.rate or lead.rate,
            seed=self.seed,
            threads=thread_count(self.threads),
        )


def default_min_count(size: int) -> int:
    return 1 if size < 10_000 else 2 if size < 1_000_000 else 5
