"""`eval` beside a bootstrap over scikit-learn's metrics, and `split` beside a plain shuffle."""

import sys

import numpy as np

from benchmarks.harness import Bench, call, report
from simtool.formats.labels import read_labelled
from simtool.formats.options import ReadOptions
from simtool.matching.evaluation import evaluate
from simtool.training.split import split

# The same seven metrics on 1,000 samples. It times 20 of them, and prints the seconds that all would take.
_SKLEARN = """
import sys, time
start = time.perf_counter()
import numpy as np
from scipy.stats import spearmanr
from sklearn import metrics as m
truth, scores = np.array([line.split("\\t")[2:] for line in open(sys.argv[1], encoding="utf-8")], float).T
loaded = time.perf_counter()
for rows in np.random.default_rng(0).integers(len(truth), size=(20, len(truth))):
    y, s = truth[rows], scores[rows]
    m.accuracy_score(y, s >= 0.5), m.precision_recall_fscore_support(y, s >= 0.5), m.matthews_corrcoef(y, s >= 0.5)
    m.roc_auc_score(y, s), spearmanr(y, s)
print(loaded - start + (time.perf_counter() - loaded) * 50)
"""
_SHUFFLE = """
import sys
from sklearn.model_selection import train_test_split
train, dev = train_test_split(open(sys.argv[1], "rb").readlines(), test_size=0.1, random_state=0)
open(sys.argv[2], "wb").writelines(dev)
sys.stdout.buffer.writelines(train)
"""


def _eval(bench: Bench, lines: list[str]) -> None:
    size, plain = len(lines), bench.write("labelled.tsv", lines)
    noise = np.random.default_rng(0).random(size)
    scored = bench.write("scored.tsv", (f"{line}\t{score:.4f}" for line, score in zip(lines, noise, strict=True)))
    bench.process(sys.executable, "-c", _SKLEARN, scored)
    peer = [("scikit-learn's bootstrap, from 20 samples", size / float((bench.scratch / "stdout").read_text()))]
    report("eval --scores", size, bench.simtool("eval", scored, "--scores", 4), peer)
    report(
        "eval --scores, Python", size, call(lambda: evaluate(read_labelled([scored], ReadOptions(), scores="4"))), peer
    )
    scoring = [("simtool score", size / bench.simtool("score", plain).seconds)]
    report("eval", size, bench.simtool("eval", plain), scoring)
    report("eval --report", size, bench.simtool("eval", plain, "--report", bench.scratch / "report.html"), scoring)


def _split(bench: Bench, lines: list[str]) -> None:
    size, path, dev = len(lines), bench.write("labelled.tsv", lines), bench.scratch / "dev.tsv"
    peer = [
        ("scikit-learn's shuffle, which leaks", size / bench.process(sys.executable, "-c", _SHUFFLE, path, dev).seconds)
    ]
    report("split", size, bench.simtool("split", path, "--dev", dev), peer)
    report("split, Python", size, call(lambda: split(read_labelled([path], ReadOptions()))))


def run(bench: Bench) -> None:
    lines = bench.lines("zh/lcqmc/train.tsv.gz")
    for size in (1, 10_000, 100_000):
        _eval(bench, lines[:size])
    for size in (10, 23_000, 230_000):  # one row cannot be split
        _split(bench, lines[:size])
