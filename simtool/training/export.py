"""`export-onnx`: a model folder as one file, checked against torch before it is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from simtool.errors import SimtoolError
from simtool.features.base import Arrays
from simtool.formats.model import export_metadata, sealed
from simtool.formats.options import ReadOptions
from simtool.formats.rows import read_pairs
from simtool.formats.safe import check_writable, whole_file
from simtool.machine import Device
from simtool.scoring.loading import open_export, open_folder
from simtool.scoring.rules import prepare
from simtool.scoring.scorer import Scorer
from simtool.scoring.torch_backend import TorchBackend
from simtool.training.graph import trace
from simtool.training.quantize import measure_ranges, quantize
from simtool.training.samples import made_up_pairs

Pairs = Sequence[tuple[str, str]]
_TOLERANCE = 0.00021  # two steps of a printed score
_SHAPES = ((1, 1), (1, 12), (3, 60), (7, 5), (200, 8))  # pairs, and the most tokens of a side
_SAMPLE = 2000
_PROTOBUF_LIMIT = 2**31


def _feeds(scorer: Scorer, pairs: Pairs, size: int) -> Iterator[Arrays]:
    """The inputs of both branches of the graph, for `size` pairs at a time."""
    features = scorer.features
    first, second = zip(*pairs, strict=True)
    prepared = prepare(first, second, scorer.card.languages)
    encoded, rows = features.encode(prepared.texts), np.flatnonzero(np.isnan(prepared.scores))
    for start in range(0, len(rows), size):
        a, b = prepared.a[rows[start : start + size]], prepared.b[rows[start : start + size]]
        texts = features.collate_texts(encoded, np.append(a, b)) if scorer.has_vectors else {}
        yield features.collate(encoded, a, b) | texts


def _scores(scorer: Scorer, pairs: Pairs) -> np.ndarray:
    return scorer.judge(*zip(*pairs, strict=True))[0]


def _packed(model: onnx.ModelProto, folder: Scorer, export: dict[str, Any]) -> bytes:
    del model.metadata_props[:]
    onnx.helper.set_model_props(model, export_metadata(replace(folder.card, export=export), folder.features.state))
    return sealed(model.SerializeToString())


def _check(what: str, gap: float) -> None:
    if not gap <= _TOLERANCE:
        raise SimtoolError(f"{what} differ by {gap:.4f}, so nothing was written. Upgrade torch and onnxruntime.")


def _check_against_torch(folder: Scorer, exported: Scorer, rng: np.random.Generator) -> None:
    for count, longest in _SHAPES:
        pairs = made_up_pairs(folder, count, longest, rng)
        _check("the export's scores and torch's", np.abs(_scores(folder, pairs) - _scores(exported, pairs)).max())
        if folder.has_vectors:
            texts = [second for _, second in pairs]
            _check("the export's vectors and torch's", np.abs(folder.vectors(texts) - exported.vectors(texts)).max())


def _read_sample(path: Path) -> Pairs:
    """Rows from all over the file's start, which may be sorted by kind."""
    rows = (pair for batch in read_pairs([path], ReadOptions()) for pair in zip(*batch.texts, strict=True))
    pairs = list(islice(rows, 100 * _SAMPLE))
    if not pairs:
        raise SimtoolError(f"--sample {path} has no rows. Give some typical pairs, or leave it out.")
    return pairs[:: 1 + len(pairs) // _SAMPLE]


def export_onnx(
    model: Path,
    out: Path,
    *,
    int8: bool = False,
    sample: Path | None = None,
    force: bool = False,
    threads: int | None = None,
) -> dict[str, Any]:
    """Write the export, and return what its card says about it."""
    if not model.is_dir():
        raise SimtoolError(f"no model folder at '{model}'. Name one, or make one with `simtool train`.")
    if out.is_dir() or (out.is_file() and not force):
        raise SimtoolError(
            f"{out} exists. Choose another --out{'' if out.is_dir() else ', or replace it with --force'}."
        )
    check_writable(out)
    given = _read_sample(sample) if sample else None
    folder = open_folder(str(model), model, Device.cpu, threads)
    assert isinstance(folder.backend, TorchBackend)
    network, features, rng = folder.backend.network, folder.features, np.random.default_rng(0)
    if sum(tensor.nbytes for tensor in network.state_dict().values()) > _PROTOBUF_LIMIT * 0.98:
        raise SimtoolError(f"{model} is over the 2 GB that one ONNX file holds. Score from the folder.")

    def opened(content: bytes) -> Scorer:
        return open_export(str(out), out, content, Device.cpu, threads)

    graph = trace(network, features, next(_feeds(folder, made_up_pairs(folder, 20, 12, rng), 11)))
    details: dict[str, Any] = {"int8": False}
    content = _packed(graph, folder, details)
    exact = opened(content)
    _check_against_torch(folder, exact, rng)
    if int8:
        pairs = given or made_up_pairs(folder, _SAMPLE if features.FIXED_WIDTHS else 200, 30, rng)
        ranges = measure_ranges(graph, _feeds(folder, pairs, 32)) if features.FIXED_WIDTHS else {}
        quantize(graph, ranges)
        details = {"int8": True, "integer_arithmetic": bool(ranges)}
        rounded = opened(_packed(graph, folder, details))
        scores, before = _scores(rounded, pairs), _scores(exact, pairs)
        alone = np.concatenate([_scores(rounded, [pair]) for pair in pairs[:100]])
        _check("a row's scores alone and in a batch", np.abs(alone - scores[:100]).max())
        drift = np.abs(scores - before)
        details["drift"] = {
            "pairs": len(pairs),
            "mean": round(float(drift.mean()), 4),
            "max": round(float(drift.max()), 4),
            "changed_decisions": int(((scores >= 0.5) != (before >= 0.5)).sum()),
        }
        content = _packed(graph, folder, details)
    with whole_file(out) as stream:
        stream.write(content)
    return details
