"""These run only where there is a GPU."""

import onnxruntime
import pytest
import torch

import simtool
from simtool.architectures import ARCHITECTURES, features_class

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
KINDS = [(name, features_class(name).LANGUAGES[0]) for name in ARCHITECTURES]


def dev_pairs(workshop, languages):
    return [line.split("\t")[:2] for line in workshop.rows(languages, 1).read_text("utf-8").splitlines()]


@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_a_model_trains_on_cuda_and_scores_there_as_on_the_cpu(cli, workshop, tmp_path, kind):
    done = cli("train", *workshop.options(*kind), "--device", "cuda", "--out", tmp_path / "model")
    assert " on cuda" in done.stderr
    gpu, cpu = (simtool.load(tmp_path / "model", device=device) for device in ("cuda", "cpu"))
    pairs = dev_pairs(workshop, kind[1])
    assert gpu.score(pairs) == pytest.approx(cpu.score(pairs), abs=0.00021)
    assert gpu.card.dev["auc"] > 0.6


@pytest.mark.skipif(
    "CUDAExecutionProvider" not in onnxruntime.get_available_providers(), reason="needs onnxruntime-gpu"
)
@pytest.mark.parametrize("kind", KINDS, ids="-".join)
def test_an_export_scores_on_cuda_as_on_the_cpu(workshop, kind):
    gpu, cpu = (simtool.load(workshop.export(*kind), device=device) for device in ("cuda", "cpu"))
    pairs = dev_pairs(workshop, kind[1])
    assert gpu.score(pairs) == pytest.approx(cpu.score(pairs), abs=0.00021)
