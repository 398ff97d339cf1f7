"""Train word vectors on segmented text."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from simtool.errors import SimtoolError
from simtool.formats.lexicon import Entry
from simtool.formats.vectors import Vectors
from simtool.terminal import log
from simtool.words.corpus import Corpus, build_corpus
from simtool.words.settings import EmbedOptions, Method, Settings


def embed(lines: Iterable[str], options: EmbedOptions, lexicon: Sequence[Entry] | None = None) -> Vectors:
    """Vectors for the words of `lines`, the most frequent first. The lines are read once."""
    if options.method == Method.sat and not any(entry.senses for entry in lexicon or ()):
        raise SimtoolError("--method sat needs a --lexicon with senses. Build one with `simtool lexicon --hownet F`.")
    if options.method != Method.sat and lexicon is not None:
        raise SimtoolError(f"--method {options.method} has no use for --lexicon. Leave it out, or use --method sat.")
    if options.method != Method.glove and options.negatives == 0:
        raise SimtoolError(f"--method {options.method} learns nothing without negatives. Give --negatives 1 or more.")
    with TemporaryDirectory(prefix="simtool-") as folder:
        try:
            corpus = build_corpus(lines, Path(folder), options.min_count, options.seed)
            settings = options.settle(corpus.size)
            log.info(
                f"{options.method}: {corpus.size:,} words, {len(corpus.words):,} distinct; {settings.epochs} epochs, "
                f"window {settings.window}, negatives {settings.negatives}, sample {settings.sample:.2g}, "
                f"rate {settings.rate}"
            )
            with np.errstate(all="ignore"):
                vectors = _train(options.method, corpus, settings, lexicon or ())
        except OSError as error:
            if error.filename:
                raise
            raise SimtoolError(
                f"{folder}: {error.strerror}. Set TMPDIR to a folder with room for the corpus."
            ) from None
    if not np.abs(vectors.matrix).max() < 1e6:  # true of NaN as well
        raise SimtoolError(f"training diverged at a rate of {settings.rate}. Give a lower --rate.")
    return vectors


def _train(method: Method, corpus: Corpus, settings: Settings, lexicon: Sequence[Entry]) -> Vectors:
    """Imports only the library that the method needs: gensim and numba each take a while to load."""
    if method == Method.glove:
        from simtool.words.glove import train_glove

        return train_glove(corpus, settings)
    if method == Method.sat:
        from simtool.words.sat import train_sat

        return train_sat(corpus, settings, lexicon)
    from simtool.words.word2vec import train_word2vec

    return train_word2vec(corpus, settings, skipgram=method == Method.skipgram)
