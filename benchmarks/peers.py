"""The transformers that simtool is measured against. Their rates count tokenising, but not start-up."""

import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import call
from simtool.machine import fast_in_bf16

BERT = "google-bert/bert-base-chinese"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LABSE = "sentence-transformers/LaBSE"
CACHE = Path.home() / ".cache" / "simtool-benchmarks"
BATCH = 64
Pairs = Sequence[Sequence[str]]


def _export_int8(name: str, path: Path) -> None:
    """Export an encoder, fuse its layers with ONNX Runtime's own optimiser, and quantise it."""
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModel

    class Encoder(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModel.from_pretrained(name, attn_implementation="eager")

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    encoder, plain = Encoder().eval(), path.with_suffix(".float.onnx")
    example = torch.ones(2, 9, dtype=torch.int64), (torch.arange(9) < torch.tensor([[9], [5]])).long()
    axes = {key: {0: "batch", 1: "length"} for key in ("ids", "mask")}
    CACHE.mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            encoder, example, plain, input_names=list(axes), dynamic_axes=axes, dynamo=False, opset_version=17
        )
    config = encoder.model.config
    optimize_model(str(plain), "bert", config.num_attention_heads, config.hidden_size).save_model_to_file(str(plain))
    quantize_dynamic(plain, path, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    plain.unlink()


@cache
def _int8(name: str):
    import onnxruntime
    from transformers import AutoTokenizer

    path = CACHE / f"{name.rpartition('/')[2]}.onnx"
    if not path.exists():
        _export_int8(name, path)
    return AutoTokenizer.from_pretrained(name), onnxruntime.InferenceSession(str(path))


def _run_sorted(name: str, *columns: Sequence[str]) -> None:
    tokenizer, session = _int8(name)
    order = np.argsort([sum(map(len, texts)) for texts in zip(*columns, strict=True)])
    for start in range(0, len(order), BATCH):
        batch = [[column[row] for row in order[start : start + BATCH]] for column in columns]
        tokens = tokenizer(*batch, padding=True, truncation=True, return_tensors="np")
        session.run(None, {"ids": tokens["input_ids"], "mask": tokens["attention_mask"]})


def _rate(count: int, name: str, *columns: Sequence[str]) -> float:
    _run_sorted(name, *(column[:BATCH] for column in columns))  # loads and warms up
    return count / call(lambda: _run_sorted(name, *columns)).seconds


def bert(pairs: Pairs) -> tuple[str, float]:
    return "BERT", _rate(len(pairs), BERT, [pair[0] for pair in pairs], [pair[1] for pair in pairs])


def minilm(pairs: Pairs) -> tuple[str, float]:
    return "MiniLM", _rate(len(pairs), MINILM, [text for pair in pairs for text in pair[:2]])


def minilm_embedding(texts: Sequence[str]) -> tuple[str, float]:
    return "MiniLM, embedding only", _rate(len(texts), MINILM, texts)


@cache
def _encoder(name: str):
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu").to(torch.bfloat16 if fast_in_bf16("cpu") else torch.float32)
    model.encode(["你好"])
    return model, {}


def sentence_vectors(name: str, texts: Sequence[str]) -> np.ndarray:
    """Of length 1. Each text is encoded once."""
    model, known = _encoder(name)
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        vectors = model.encode(new, convert_to_tensor=True).float().numpy()
        known.update(zip(new, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    return np.array([known[text] for text in texts])


def labse(pairs: Pairs) -> tuple[str, float]:
    model, texts = _encoder(LABSE)[0], [text for pair in pairs for text in pair[:2]]
    return "LaBSE", len(pairs) / call(lambda: model.encode(texts)).seconds
