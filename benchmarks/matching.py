"""The speed of search, dedupe, mine and explain, beside MiniLM's speed at only embedding the same texts.

The runs of a million lines take minutes, and stand apart: python -m benchmarks.matching DATA
"""

import argparse
import random
import re
import tempfile
from itertools import islice, product
from pathlib import Path

import simtool
from benchmarks.harness import Bench, call, report
from benchmarks.peers import minilm_embedding
from simtool.matching.dedupe import find_duplicates
from simtool.matching.explain import explain
from simtool.matching.mine import find_translations
from simtool.matching.search import Searcher

Peers = list[tuple[str, float]]


def _distinct_texts(bench: Bench, *names: str) -> list[str]:
    return list(dict.fromkeys(text for name in names for line in bench.lines(name) for text in line.split("\t")[:2]))


def _lcqmc(bench: Bench) -> list[str]:
    return _distinct_texts(bench, *(f"zh/lcqmc/{part}.tsv.gz" for part in ("train", "dev", "test")))


def _million(bench: Bench) -> list[str]:
    """Distinct lines in random order: the questions of the training sets, filled up with clauses of raw text."""
    texts = dict.fromkeys(_distinct_texts(bench, *(f"zh/{name}/train.tsv.gz" for name in ("lcqmc", "bq", "atec"))))
    for path in sorted((bench.data / "zh/text").iterdir()):
        raw = "\n".join(bench.lines(f"zh/text/{path.name}")).replace(" ", "")
        texts |= dict.fromkeys(re.findall(r"\w{4,60}", raw))
    return random.Random(0).sample(list(islice(texts, 1_000_000)), 1_000_000)


def _search(bench: Bench, texts: list[str], peers: Peers) -> None:
    scorer, queries = simtool.load("zh"), texts[-1000:]
    one, many = bench.write("query.txt", queries[:1]), bench.write("queries.txt", queries)
    for size in (200, 10_000, 100_000):
        corpus, index = bench.write("corpus.txt", texts[:size]), bench.scratch / f"{size}.index"
        report(f"search, CLI, indexing {size:,} texts", size, bench.simtool("search", corpus, "--index", index), peers)
        for name, path, count in (("one query", one, 1), ("queries", many, len(queries))):
            timed = bench.simtool("search", corpus, path, "--index", index)
            report(f"search, CLI, {name} in {size:,} indexed texts", count, timed, peers if count > 1 else ())
        searcher = Searcher(texts[:size], scorer, index=index)
        for part in (queries[:1], queries[:100]):
            timed = call(lambda searcher=searcher, part=part: searcher.search(part))
            report(f"search, API, in {size:,} texts", len(part), timed)


def _dedupe(bench: Bench, texts: list[str], peers: Peers) -> None:
    scorer = simtool.load("zh")
    for size in (1, 5000, 50_000):
        beside = peers if size > 1 else ()
        report("dedupe, CLI", size, bench.simtool("dedupe", bench.write("rows.txt", texts[:size])), beside)
        report("dedupe, API", size, call(lambda size=size: find_duplicates(texts[:size], scorer)), beside)


def _mine(bench: Bench) -> None:
    scorer, rows = simtool.load("zh-lo"), [line.split("\t") for line in bench.lines("lo/news/train.tsv.gz")]
    for size in (1, 250, 2500):
        zh, lo = ([row[side] for row in rows[:size]] for side in (0, 1))
        sample = zh[:4], lo[:250]
        every_pair = (
            call(lambda sample=sample: scorer.score(product(*sample))).seconds / len(sample[0]) / len(sample[1])
        )
        peers = [("scoring every pair", 1 / (every_pair * size))] if size > 1 else []
        report("mine, CLI", size, bench.simtool("mine", bench.write("zh.txt", zh), bench.write("lo.txt", lo)), peers)
        report("mine, API", size, call(lambda zh=zh, lo=lo: find_translations(zh, lo, scorer)), peers)


def _explain(bench: Bench, texts: list[str]) -> None:
    scorer = simtool.load("zh")
    for pair in (texts[:2], ["".join(texts[side:20:2]) for side in (0, 1)]):
        case = f"{sum(map(len, pair))} characters"
        peers = [("score", 1 / bench.simtool("score", bench.write("pair.tsv", ["\t".join(pair)])).seconds)]
        report(f"explain, CLI, {case}", 1, bench.simtool("explain", *pair), peers)
        explain(*pair, scorer)  # loads the segmenter
        report(f"explain, API, {case}", 1, call(lambda pair=pair: explain(*pair, scorer)))


def run(bench: Bench) -> None:
    texts = _lcqmc(bench)
    peers = [minilm_embedding(texts[::50])]
    _search(bench, texts, peers)
    _dedupe(bench, texts, peers)
    _mine(bench)
    _explain(bench, texts)


def run_large(bench: Bench) -> None:
    """dedupe at the sizes where its growth and its memory show."""
    lcqmc, million = _lcqmc(bench), _million(bench)
    peers = [minilm_embedding(lcqmc[::50])]
    endings = islice(product("啊呀呢吧哦嘛哈啦？！。～，…；：", repeat=5), 1_000_000)
    cases = {
        "all distinct LCQMC texts": lcqmc,
        "distinct lines": million[:100_000],
        "ten times as many": million,
        "copies of one line": million[:1] * 1_000_000,
        "near-copies of one line": [f"请问信用卡的密码忘记了应该怎么办{''.join(ending)}" for ending in endings],
        "one line with different numbers": [f"订单{number}为什么还在运输中" for number in range(1_000_000)],
    }
    for name, lines in cases.items():
        report(f"dedupe, CLI, {name}", len(lines), bench.simtool("dedupe", bench.write("rows.txt", lines)), peers)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=run_large.__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    with tempfile.TemporaryDirectory() as scratch:
        run_large(Bench(parser.parse_args().data, Path(scratch)))
