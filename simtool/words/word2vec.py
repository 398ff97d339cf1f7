"""CBOW and skip-gram with negative sampling, through gensim."""

from collections.abc import Callable

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from simtool.formats.vectors import Vectors
from simtool.terminal import progress
from simtool.words.corpus import Corpus
from simtool.words.settings import Settings


class _Advance(CallbackAny2Vec):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self.advance = advance

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.advance(1)


def train_word2vec(corpus: Corpus, settings: Settings, *, skipgram: bool) -> Vectors:
    # gensim gives each thread an equal share of the bytes and stops it after an equal share of the words.
    # Codes of one length make the two agree, so that no text is skipped or read twice.
    width = len(f"{len(corpus.words):x}")
    codes = [f"{number:0{width}x}" for number in range(len(corpus.words))]
    spelling = np.array([*(f"{code} " for code in codes), "\n"], "S")  # the last is END's
    path = corpus.path.with_name("codes")
    with path.open("wb") as out:
        for ids in corpus.chunks(1 << 20):
            out.write(spelling[ids].tobytes().replace(b"\0", b""))

    model = Word2Vec(
        vector_size=settings.dim,
        sg=int(skipgram),
        window=settings.window,
        negative=settings.negatives,
        sample=settings.sample,
        alpha=settings.rate,
        min_alpha=settings.rate / 500,
        min_count=1,
        seed=settings.seed,
        workers=settings.threads,
    )
    model.build_vocab_from_freq(dict(zip(codes, corpus.counts.tolist(), strict=True)))
    with progress("Training", settings.epochs) as advance:
        model.train(
            corpus_file=str(path), total_words=corpus.size, epochs=settings.epochs, callbacks=[_Advance(advance)]
        )
    return Vectors(corpus.words, model.wv[codes])
