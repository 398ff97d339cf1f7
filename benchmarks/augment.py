"""`augment`. It has no peer, so each mode stands beside `normalize`, which only reads, folds and writes the rows."""

from functools import partial

import numpy as np

from benchmarks.harness import Bench, call, report
from simtool.formats.synonyms import read_synonyms
from simtool.training.augment import Augmenting, new_rows


def _count_new_rows(rows: list[str], settings: Augmenting) -> int:
    first, second, labels = zip(*(row.split("\t") for row in rows), strict=True)
    return sum(1 for _ in new_rows(first, second, np.array(labels, float), settings))


def run(bench: Bench) -> None:
    pairs = bench.lines("zh/lcqmc/train.tsv.gz")
    cilin = bench.data / "zh/words/cilin.txt.gz"
    modes = {
        "--negatives 3 --hard": (("--negatives", 3, "--hard"), Augmenting(negatives=3, hard=True)),
        "--synonyms": (("--synonyms", cilin), Augmenting(synonyms=read_synonyms(cilin))),
        "--contrasts": (("--contrasts",), Augmenting(contrasts=True)),
    }
    for size in (1, 5_000, 50_000):
        path = bench.write("pairs.tsv", pairs[:size])
        baseline = [("normalize", size / bench.simtool("normalize", path).seconds)]
        for name, (flags, settings) in modes.items():
            report(f"augment {name}", size, bench.simtool("augment", *flags, path), baseline)
            report(f"new_rows, as {name}", size, call(partial(_count_new_rows, pairs[:size], settings)))
