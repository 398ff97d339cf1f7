"""Training and folder scoring of each architecture, on CUDA where there is one: the second of two epochs counts."""

import logging
import os
import re

import torch

import simtool
from benchmarks import peers
from benchmarks.harness import Bench, Run, call, report
from simtool.architectures import ARCHITECTURES
from simtool.terminal import log
from simtool.training.plan import Plan
from simtool.training.train import train


class _Epochs(logging.Handler):
    rate = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if found := re.search(r"([\d,]+) pairs/s", record.getMessage()):
            self.rate = float(found[1].replace(",", ""))


def run(bench: Bench) -> None:
    gpu, epochs = torch.cuda.is_available(), _Epochs()
    log.addHandler(epochs)
    log.setLevel(logging.INFO)
    news = [line.split("\t") for line in bench.lines("lo/news/train.tsv.gz")]
    lao = [f"{zh}\t{news[n - shift][1]}\t{int(not shift)}" for n, (zh, *_) in enumerate(news) for shift in range(8)]
    chinese = bench.lines("zh/lcqmc/train.tsv.gz")
    for name in ARCHITECTURES:
        count = 20_480 if gpu else {"compact": 20_480, "bert": 256}.get(name, 2048)
        lines = (lao if name == "crosslingual" else chinese)[:count]
        rows, dev = bench.write("train.tsv", lines), bench.write("dev.tsv", lines[:64])
        settings = ["epochs=2", *(["batch=512"] if gpu else [])]
        settings += [f"encoder={os.environ.get('BERT', peers.BERT)}"] if name == "bert" else []
        train(Plan([rows], name, dev=dev, out=bench.scratch / name, assignments=settings))
        report(f"train {name}", count, Run(count / epochs.rate))
        model, pairs = simtool.load(bench.scratch / name), [line.split("\t")[:2] for line in lines]
        model.score(pairs[:64])
        report(f"score {name}, from its folder", count, call(lambda: model.score(pairs)))  # noqa: B023 (called at once)
