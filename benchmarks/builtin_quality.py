"""How well the built-in models decide on test data, beside MiniLM and LaBSE. Their cuts are fitted on dev data."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

import simtool
from benchmarks.harness import Bench
from benchmarks.peers import LABSE, MINILM, sentence_vectors
from simtool.metrics import best_cut, measure

Rows = Sequence[Sequence[str]]
Judge = Callable[[Rows], np.ndarray]
CONTRASTS = Path(__file__).parent / "contrasts"
ADAPTING_ROWS = 1000


def _fields(lines: Sequence[str]) -> Rows:
    return [line.split("\t") for line in lines]


def _truth(rows: Rows) -> np.ndarray:
    return np.array([row[2] == "1" for row in rows])


@cache
def _ours(model: str | Path) -> Judge:
    scorer = simtool.load(model)
    return lambda rows: np.array(scorer.score([row[:2] for row in rows]))


def _peer(name: str) -> Judge:
    def cosines(rows: Rows) -> np.ndarray:
        first, second = (sentence_vectors(name, [row[side] for row in rows]) for side in (0, 1))
        return (first * second).sum(1)

    return cosines


def _chinese(bench: Bench) -> None:
    zh, minilm = _ours("zh"), _peer(MINILM)
    unseen = {
        "covid/dev": bench.lines("zh/covid/dev.tsv.gz"),
        "bustm, even lines": bench.lines("zh/bustm/test.tsv.gz")[1::2],
    }
    for name, lines in unseen.items():
        rows = _fields(lines)
        ours, theirs = (measure(_truth(rows), judge(rows)) for judge in (zh, minilm))
        print(f"zh, {name}: AUC {ours['auc']:.3f}, accuracy {ours['accuracy']:.3f}; MiniLM AUC {theirs['auc']:.3f}")
    dev, test = (_fields((CONTRASTS / f"{part}.tsv").read_text("utf-8").splitlines()[1:]) for part in ("dev", "test"))
    cut = best_cut(_truth(dev), minilm(dev), "accuracy")
    right = (zh(test) >= 0.5) == _truth(test)
    kinds = np.array([row[3] for row in test])
    print(
        f"zh, contrasts: accuracy {right.mean():.3f}; MiniLM {measure(_truth(test), minilm(test), cut)['accuracy']:.3f}"
    )
    print("   ", ", ".join(f"{kind} {right[kinds == kind].mean():.2f}" for kind in dict.fromkeys(kinds)))
    dev, test = (_fields(bench.lines(f"zh/lcqmc/{part}.tsv.gz")) for part in ("dev", "test"))
    cut = best_cut(_truth(dev[::3]), minilm(dev[::3]), "accuracy")
    print(f"MiniLM, lcqmc/test: accuracy {measure(_truth(test), minilm(test), cut)['accuracy']:.3f}")
    for name in ("lcqmc", "bq", "atec", "pawsx"):
        rows = _fields(bench.lines(f"zh/{name}/test.tsv.gz"))
        found = measure(_truth(rows), zh(rows))
        print(f"zh, {name}/test: accuracy {found['accuracy']:.3f}, F1 {found['f1']:.3f}, AUC {found['auc']:.3f}")


def _adapting(bench: Bench) -> None:
    lines, dev = bench.lines("zh/covid/train.tsv.gz"), _fields(bench.lines("zh/covid/dev.tsv.gz"))
    sample = [lines[row] for row in np.sort(np.random.default_rng(0).permutation(len(lines))[:ADAPTING_ROWS])]
    out, rows = bench.scratch / "adapted", _fields(sample)
    run = bench.simtool("train", "--from", "zh", bench.write("sample.tsv", sample), "--out", out)
    cut = best_cut(_truth(rows), _ours("zh")(rows), "accuracy")
    before, after = (((_ours(model)(dev) >= at) != _truth(dev)).sum() for model, at in (("zh", cut), (out, 0.5)))
    print(f"--from zh, {run.seconds:.0f} s: {after} errors on covid/dev, against {before} for zh at a fitted cut")


def _lao(bench: Bench) -> None:
    def with_negatives(part: str, *options: str) -> Rows:
        pairs = bench.write("pairs.tsv", (line.rpartition("\t")[0] for line in bench.lines(f"lo/news/{part}.tsv.gz")))
        bench.simtool("augment", pairs, "--negatives", 7, "--seed", 1, *options)
        return _fields((bench.scratch / "stdout").read_text("utf-8").split("\n")[:-1])

    ours, labse = _ours("zh-lo"), _peer(LABSE)
    for name, options in (("random", ()), ("of similar length", ("--similar-length",))):
        dev, test = (with_negatives(part, *options) for part in ("dev", "test"))
        cut = best_cut(_truth(dev), labse(dev), "f1")
        found, theirs = measure(_truth(test), ours(test)), measure(_truth(test), labse(test), cut)
        print(f"zh-lo, news/test at 1:7, {name}: F1 {found['f1']:.3f}; LaBSE {theirs['f1']:.3f}")
    zh, lo, _ = zip(*_fields(bench.lines("lo/news/test.tsv.gz")), strict=True)
    scorer = simtool.load("zh-lo")
    tables = {
        "by score": ours([(one, other) for one in zh for other in lo]).reshape(len(zh), -1),
        "by vector": scorer.vectors(zh) @ scorer.vectors(lo).T,
        "LaBSE": sentence_vectors(LABSE, zh) @ sentence_vectors(LABSE, lo).T,
    }
    for name, table in tables.items():  # a tie counts as a miss
        first = (table >= table.diagonal()[:, None]).sum(1) == 1
        print(f"zh-lo, P@1 from Chinese among {len(lo)} sentences, {name}: {first.mean():.3f}")


def run(bench: Bench) -> None:
    _chinese(bench)
    _adapting(bench)
    _lao(bench)
