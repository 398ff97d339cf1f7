"""`score`, as a whole process and from Python, beside the transformers."""

import gzip
import json
import random
import sys
from collections.abc import Sequence

import simtool
from benchmarks import peers
from benchmarks.harness import Bench, call, report
from simtool.scoring.loading import locate

ROWS = 200_000
BARE = """
import numpy, onnxruntime, typer
def main(path: str):
    unit = numpy.ones((1, 8, 3), numpy.int32)
    print(onnxruntime.InferenceSession(path).run(["logits"], {"a": unit, "b": unit, "text": unit}))
typer.run(main)
"""


def _pairs(bench: Bench, name: str) -> list[tuple[str, ...]]:
    return list(dict.fromkeys(tuple(line.split("\t")[:2]) for line in bench.lines(name)))


def _score(
    bench: Bench, case: str, pairs: Sequence[Sequence[str]], beside, model: object = "zh", repeats: int = 1
) -> float:
    path = bench.write("pairs.tsv", map("\t".join, pairs))
    run = bench.simtool("score", "--model", model, path, repeats=repeats)
    report(f"score: {case}", len(pairs), run, beside)
    return run.seconds


def _without_repeats(pairs: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    seen, kept = set(), []
    for pair in pairs:
        if pair[0] != pair[1] and seen.isdisjoint(pair):
            seen.update(pair)
            kept.append(pair)
    return kept


def _chinese(bench: Bench) -> None:
    pairs = _pairs(bench, "zh/lcqmc/train.tsv.gz")[:ROWS]
    beside = [peers.bert(pairs[::200]), peers.minilm(pairs[::50])]
    bare = bench.process(sys.executable, "-c", BARE, locate("zh"), repeats=9)
    start = _score(bench, "one pair, cold", pairs[:1], [("a bare Typer script", 1 / bare.seconds)], repeats=9)
    whole = _score(bench, "distinct LCQMC pairs", pairs, beside, repeats=3)
    print(f"| score: the same, without start-up | {ROWS:,} | {whole - start:.3f} | {ROWS / (whole - start):,.1f} | | |")
    _score(bench, "no text repeats", _without_repeats(pairs), beside)
    _score(bench, "ten times the rows", pairs * 10, beside)
    plain = bench.write("pairs.tsv", map("\t".join, pairs))
    (bench.scratch / "pairs.gz").write_bytes(gzip.compress(plain.read_bytes(), 1))
    bench.write("pairs.csv", (",".join('"{}"'.format(text.replace('"', '""')) for text in pair) for pair in pairs))
    bench.write("pairs.jsonl", (json.dumps({"text_a": a, "text_b": b}, ensure_ascii=False) for a, b in pairs))
    for kind in ("gz", "csv", "jsonl"):
        report(f"score: {kind}", ROWS, bench.simtool("score", bench.scratch / f"pairs.{kind}"), beside)
    model = simtool.load("zh")
    report("Python: score, one pair a call", 2000, call(lambda: [model.score([pair]) for pair in pairs[:2000]]), beside)
    report("Python: score, all in one call", ROWS, call(lambda: model.score(pairs)), beside)
    reviews = [line[:500] for line in bench.lines("zh/text/book-reviews.txt.gz") if not set(line) & set("\t")][:20_000]
    mixed = list(zip(reviews[::2], reviews[1::2], strict=True))
    _score(bench, "book reviews of mixed lengths", mixed, [peers.bert(mixed[::80]), peers.minilm(mixed[::40])])
    for name in ("compact", "sse", "esim", "lattice", "bert"):
        if bench.models and (path := bench.models / f"{name}.onnx").exists():
            for count in (1, 100, 1000) if name == "bert" else (1, 3000, 30_000):
                _score(bench, name, pairs[:count], beside if count > 1 else (), path)


def _lao(bench: Bench) -> None:
    news = _pairs(bench, "lo/news/train.tsv.gz")
    beside, rng = [peers.labse(news[::20])], random.Random(0)
    _score(bench, "zh-lo, one pair, cold", news[:1], (), "zh-lo", repeats=5)
    _score(bench, "zh-lo, news, no text repeats", news, beside, "zh-lo", repeats=3)
    crossed = list(dict.fromkeys((rng.choice(news)[0], rng.choice(news)[1]) for _ in range(30_000)))
    _score(bench, "zh-lo, news, distinct pairs", crossed, beside, "zh-lo")
    verses = _pairs(bench, "lo/bible.tsv.gz")
    _score(bench, "zh-lo, verses, no text repeats", _without_repeats(verses), [peers.labse(verses[::200])], "zh-lo")
    if bench.models and (path := bench.models / "crosslingual.onnx").exists():
        _score(bench, "crosslingual, one pair, cold", news[:1], (), path)
        _score(bench, "crosslingual, news, no text repeats", news, beside, path)


def run(bench: Bench) -> None:
    _chinese(bench)
    _lao(bench)
