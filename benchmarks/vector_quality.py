"""How well `embed`'s vectors agree with rated word pairs, and how well `align` joins two spaces."""

import random
from dataclasses import replace

from benchmarks.harness import Bench
from simtool.formats.lexicon import read_lexicon
from simtool.formats.vectors import Vectors
from simtool.words.align import align
from simtool.words.embed import embed
from simtool.words.settings import EmbedOptions, Method
from simtool.words.wordsim import judge, read_wordsim

_FOR_ALIGNING = EmbedOptions(dim=200, epochs=8, window=5, negatives=5)
_COMMON_WORDS = 5000
_HELD_OUT = 1000


def _segmented(bench: Bench, *arguments: object) -> list[str]:
    bench.simtool("segment", "--format", "lines", *arguments)
    return (bench.scratch / "stdout").read_text("utf-8").split("\n")


def _similarity(bench: Bench, name: str, vectors: Vectors) -> None:
    for size in (297, 240):
        print(f"{name}, wordsim-{size}: {judge(vectors, read_wordsim(bench.data / f'zh/words/wordsim-{size}.tsv'))}")


def _halves(lines: list[str]) -> None:
    """Aligns the vectors of the odd lines to those of the even ones. A word's translation is itself."""
    distinct = list(dict.fromkeys(lines))
    halves = [embed(distinct[start::2], _FOR_ALIGNING) for start in (0, 1)]
    shared = set(halves[1].words)
    common = [(word, word) for word in halves[0].words[:_COMMON_WORDS] if word in shared]
    for draw in range(3):
        pairs = random.Random(draw).sample(common, len(common))
        for seeds in (25, 2000):
            source, target = (replace(half, matrix=half.matrix.copy()) for half in halves)
            found = align(source, target, pairs[_HELD_OUT:][:seeds], pairs[:_HELD_OUT])
            print(f"align, draw {draw + 1}, {seeds:,} seed pairs: P@1 {found.precision:.1%}")


def run(bench: Bench) -> None:
    files = sorted((bench.data / "zh/text").iterdir())
    corpus = bench.write("corpus.txt", (line for path in files for line in bench.lines(f"zh/text/{path.name}")))
    lines = _segmented(bench, corpus)
    _halves(lines)
    for method in (Method.cbow, Method.glove):
        _similarity(bench, method, embed(lines, EmbedOptions(method)))
    bench.simtool("lexicon", "--format", "lines", corpus, "--hownet", bench.data / "hownet/senses.tsv.gz")
    lexicon = (bench.scratch / "stdout").rename(bench.scratch / "lexicon.tsv")
    lines = _segmented(bench, "--words", lexicon, corpus)
    _similarity(bench, Method.sat, embed(lines, EmbedOptions(Method.sat), read_lexicon(lexicon)))
