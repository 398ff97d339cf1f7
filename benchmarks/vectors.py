"""`embed`, `align` and the vector reader, beside gensim."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from benchmarks.harness import Bench, call, report
from simtool.formats.lexicon import read_lexicon
from simtool.formats.vectors import Vectors, read_vectors, save_vectors
from simtool.words.align import align
from simtool.words.embed import embed
from simtool.words.settings import EmbedOptions, Method, default_min_count

EPOCHS = 2

GENSIM = """
import sys
from gensim.models import Word2Vec
Word2Vec(corpus_file=sys.argv[1], **{!r}).wv.save_word2vec_format(sys.argv[2])
"""


def run(bench: Bench) -> None:
    _embed(bench)
    _align(bench)
    _read(bench)


def _gensim_rate(bench: Bench, corpus: Path, size: int, *, skipgram: bool) -> float:
    """Words a second for a whole script with the settings that `embed` chooses."""
    settings = EmbedOptions(Method.skipgram if skipgram else Method.cbow, epochs=EPOCHS).settle(size)
    arguments = {
        "sg": int(skipgram),
        "vector_size": settings.dim,
        "epochs": settings.epochs,
        "window": settings.window,
        "negative": settings.negatives,
        "sample": settings.sample,
        "alpha": settings.rate,
        "min_count": default_min_count(size),
        "workers": settings.threads,
    }
    return size / bench.process(sys.executable, "-c", GENSIM.format(arguments), corpus, bench.scratch / "v").seconds


def _embed(bench: Bench) -> None:
    """Items are the words of the corpus. GloVe and SAT have gensim's skip-gram as their baseline."""
    lines = bench.lines("zh/text/peoples-daily.segmented.txt.gz")
    text = bench.write("text", (line.replace(" ", "") for line in lines[:2000]))
    bench.simtool(
        "lexicon", text, "--format", "lines", "--no-discover", "--hownet", bench.data / "hownet/senses.tsv.gz"
    )
    lexicon = (bench.scratch / "stdout").rename(bench.scratch / "lexicon.tsv")
    for method in Method:  # the first run compiles
        embed(lines[:1], EmbedOptions(method), read_lexicon(lexicon) if method == Method.sat else None)
    for count in (1, len(lines) // 10, len(lines)):
        corpus = bench.write("corpus", lines[:count])
        size = sum(len(line.split()) for line in lines[:count])
        cbow, skipgram = (_gensim_rate(bench, corpus, size, skipgram=flag) for flag in (False, True))
        for method in Method:
            peer = ("gensim CBOW", cbow) if method == Method.cbow else ("gensim skip-gram", skipgram)
            flags = ["--lexicon", lexicon] if method == Method.sat else []
            process = bench.simtool("embed", corpus, "--method", method, "--epochs", EPOCHS, *flags)
            report(f"embed {method}, {EPOCHS} epochs, CLI", size, process, [peer])
        train = partial(embed, lines[:count], EmbedOptions(epochs=EPOCHS))
        report(f"embed cbow, {EPOCHS} epochs, Python", size, call(train), [("gensim CBOW", cbow)])


def _copy_with_gensim(source: Path, target: Path, out: Path) -> None:
    KeyedVectors.load_word2vec_format(str(target))
    KeyedVectors.load_word2vec_format(str(source)).save_word2vec_format(str(out))


def _align(bench: Bench) -> None:
    """Items are source words. The baseline aligns nothing: it only loads both files and saves one."""
    random = np.random.default_rng(0)
    turn = np.linalg.qr(random.standard_normal((100, 100), np.float32))[0]
    source, target = bench.scratch / "source.vec", bench.scratch / "target.vec"
    for count in (1, 5000, 50_000):
        words = [f"w{number}" for number in range(count)]
        matrix = random.standard_normal((count, 100), np.float32)
        save_vectors(source, Vectors(words, matrix))
        save_vectors(target, Vectors(words, matrix @ turn + random.standard_normal(matrix.shape, np.float32) / 2))
        pairs = [(word, word) for word in words[:500]]
        dictionary = bench.write("dictionary", map("\t".join, pairs))
        baseline = count / call(partial(_copy_with_gensim, source, target, bench.scratch / "v")).seconds
        peers = [("gensim's load and save", baseline)]
        report("align, CLI", count, bench.simtool("align", source, target, "--dictionary", dictionary), peers)
        report("align, Python", count, call(partial(align, read_vectors(source), read_vectors(target), pairs)), peers)


def _read(bench: Bench) -> None:
    """Items are the rows of the last file that `_align` made."""
    text, binary = bench.scratch / "source.vec", bench.scratch / "source.bin"
    loaded = KeyedVectors.load_word2vec_format(str(text))
    loaded.save_word2vec_format(str(binary), binary=True)
    for form, path in {"text": text, "binary": binary}.items():
        load = partial(KeyedVectors.load_word2vec_format, str(path), binary=path == binary)
        peers = [("gensim", len(loaded) / call(load).seconds)]
        for share, wanted in {"all": None, "1%": set(loaded.index_to_key[::100])}.items():
            report(
                f"read {form} vectors, keep {share}",
                len(loaded),
                call(partial(read_vectors, path, wanted=wanted)),
                peers,
            )
