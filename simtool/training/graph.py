"""Traces a network into an ONNX graph in which batch sizes and lengths are free."""

import contextlib
import io
import logging
import warnings

import onnx
import torch

from simtool.features.base import Arrays, Features
from simtool.networks.base import Network, VectorNetwork

WEIGHT_PREFIX = "network."
_OPSET = 18


class _Branches(torch.nn.Module):
    """The pair's logit and, from inputs of its own, a text's vector: one graph, so one copy of the weights."""

    def __init__(self, network: Network, features: Features) -> None:
        super().__init__()
        self.network = network
        self.pair_names, self.text_names = list(features.AXES), list(features.TEXT_AXES)

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        logits = self.network(**dict(zip(self.pair_names, inputs, strict=False)))
        if isinstance(self.network, VectorNetwork):
            return logits, self.network.embed(*inputs[len(self.pair_names) :])
        return (logits,)


def _strip(graph: onnx.GraphProto) -> None:
    """Drop the exporter's notes: they are large, and hold the paths of the machine that exported."""
    for item in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *graph.value_info):
        item.ClearField("metadata_props")
        item.ClearField("doc_string")
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _strip(attribute.g)


def trace(network: Network, features: Features, example: Arrays) -> onnx.ModelProto:
    axes = features.AXES | features.TEXT_AXES
    free = tuple({n: torch.export.Dim.DYNAMIC for n, name in enumerate(names) if name} for names in axes.values())
    logging.disable(logging.ERROR)  # the exporter reports on its own workings
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()), torch.no_grad():
            program = torch.onnx.export(
                _Branches(network, features).eval(),
                tuple(torch.from_numpy(example[name].copy()) for name in axes),
                input_names=list(axes),
                output_names=["logits", "vectors"] if features.TEXT_AXES else ["logits"],
                dynamic_shapes=(free,),
                opset_version=_OPSET,
                verbose=False,
            )
    finally:
        logging.disable(logging.NOTSET)
    assert program is not None
    model = program.model_proto
    model.ClearField("metadata_props")
    _strip(model.graph)
    return model
