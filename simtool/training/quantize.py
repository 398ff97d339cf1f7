"""Int8 exports. Every scale is fixed at export, so a row's score never depends on its batch.

Large weights are stored as int8 with a scale for each row. Convolutions whose input ranges have been measured also
compute in integers; everything else computes in floats.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import onnx
from onnx import helper, numpy_helper

from simtool.features.base import Arrays
from simtool.machine import Device
from simtool.scoring.onnx_backend import open_session
from simtool.training.graph import WEIGHT_PREFIX

Ranges = dict[str, tuple[float, float]]
_LARGE = 4096  # values in a weight that is worth storing as int8
_INTEGERS, _SCALES = ":int8", ":scales"
_CONVOLUTION_LIMIT = 63  # without VNNI, a CPU sums pairs of uint8 × int8 products in 16 bits, which 127 would overflow


def _convolutions(graph: onnx.GraphProto) -> Iterator[tuple[onnx.NodeProto, onnx.NodeProto]]:
    """Each convolution that feeds only a ReLU, and that ReLU."""
    readers = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            readers[name].append(node)
    for node in graph.node:
        if node.op_type == "Conv" and [reader.op_type for reader in readers[node.output[0]]] == ["Relu"]:
            yield node, readers[node.output[0]][0]


def measure_ranges(model: onnx.ModelProto, feeds: Iterable[Arrays]) -> Ranges:
    """The least and greatest value that goes into and comes out of the convolutions, by the name of their weight."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    owners = set()
    for convolution, relu in _convolutions(model.graph):
        owners.add((convolution.input[0], f"{convolution.input[1]}:in"))
        owners.add((relu.output[0], f"{convolution.input[1]}:out"))
    names = sorted({name for name, _ in owners})
    probe.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in names)
    session = open_session(probe.SerializeToString(), Device.cpu)
    ranges: Ranges = {}
    for feed in feeds:
        values = dict(zip(names, session.run(names, feed), strict=True))
        for name, owner in owners:
            low, high = ranges.get(owner, (0.0, 1e-6))
            ranges[owner] = min(low, float(values[name].min())), max(high, float(values[name].max()))
    return ranges


def _attributes(node: onnx.NodeProto) -> dict[str, object]:
    return {item.name: helper.get_attribute_value(item) for item in node.attribute}


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.makers = {node.output[0]: node for node in graph.node}
        self.nodes: list[onnx.NodeProto] = []

    def constant(self, name: str, value: np.ndarray) -> str:
        self.weights[name] = value
        return name

    def add(self, operator: str, inputs: list[str], output: str, **attributes: object) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    def is_large(self, name: str) -> bool:
        weight = self.weights.get(name)
        return (
            weight is not None
            and weight.ndim > 1
            and weight.dtype == np.float32
            and weight.size >= max(_LARGE, 8 * len(weight))
        )

    def integers(self, name: str, limit: int = 127) -> tuple[str, str]:
        """The names of a weight's int8 form and of its scales, which have the weight's number of axes."""
        if name + _INTEGERS not in self.weights:
            weight = self.weights[name]
            scales = np.maximum(np.abs(weight).max(tuple(range(1, weight.ndim)), keepdims=True), 1e-12) / limit
            self.constant(name + _INTEGERS, (weight / scales).round().astype(np.int8))
            self.constant(name + _SCALES, scales.astype(np.float32))
        return name + _INTEGERS, name + _SCALES

    def restore(self, integers: str, scales: str, output: str) -> None:
        self.add("Mul", [self.add("Cast", [integers], output + ":float", to=onnx.TensorProto.FLOAT), scales], output)

    def lookup(self, node: onnx.NodeProto) -> None:
        """Look rows up while they are small, so that the table is never held in floats."""
        (table, rows), output = node.input, node.output[0]
        integers, scales = self.integers(table)
        found = (
            self.add("Gather", [part, rows], output + suffix) for part, suffix in ((integers, ":i"), (scales, ":s"))
        )
        self.restore(next(found), next(found), output)

    def grid(self, name: str, ranges: Ranges) -> list[str]:
        """The scale and zero point that spread a measured range over uint8."""
        low, high = ranges[name]
        scale = (high - low) / 255
        zero = np.array(round(-low / scale), np.uint8)
        return [self.constant(name + ":scale", np.array(scale, np.float32)), self.constant(name + ":zero", zero)]

    def rounded(self, name: str, grid: list[str], output: str) -> str:
        """A tensor on a uint8 grid. What only moves values about then moves bytes, which is a quarter of the work."""
        maker = self.makers.get(name)
        if maker is None or maker.op_type not in ("Transpose", "Concat"):
            return self.add("QuantizeLinear", [name, *grid], output)
        parts = [self.rounded(part, grid, f"{output}{number}") for number, part in enumerate(maker.input)]
        return self.add(maker.op_type, parts, output, **_attributes(maker))

    def convolve(self, node: onnx.NodeProto, output: str, ranges: Ranges) -> None:
        """The ReLU comes free: the output's range starts at zero."""
        x, weight, bias = node.input
        into, out_of = self.grid(weight + ":in", ranges), self.grid(weight + ":out", ranges)
        integers, scales = self.integers(weight, _CONVOLUTION_LIMIT)
        flat = self.constant(weight + ":flat", self.weights[scales].ravel())
        zeros = self.constant(weight + ":zeros", np.zeros(len(self.weights[flat]), np.int8))
        steps = self.weights[flat] * self.weights[into[0]]
        self.constant(bias + _SCALES, steps)
        self.constant(bias + _INTEGERS, (self.weights[bias] / steps).clip(-(2**30), 2**30).round().astype(np.int32))
        inputs = [self.rounded(x, into, output + ":x"), *into, integers, flat, zeros, *out_of]
        result = self.add("QLinearConv", [*inputs, bias + _INTEGERS], output + ":y", **_attributes(node))
        self.add("DequantizeLinear", [result, *out_of], output)


def _names_read(nodes: Iterable[onnx.NodeProto]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        names.update(node.input, *(_names_read(item.g.node) for item in node.attribute if item.HasField("g")))
    return names


def _needed_for(names: set[str], nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
    kept = []
    for node in reversed(nodes):
        if not names.isdisjoint(node.output):
            names |= _names_read([node])
            kept.append(node)
    return kept[::-1]


def quantize(model: onnx.ModelProto, ranges: Ranges) -> None:
    graph = model.graph
    rewriter = _Rewriter(graph)
    relus = {node.output[0]: relu.output[0] for node, relu in _convolutions(graph)} if ranges else {}
    absorbed = set(relus.values())
    for node in graph.node:
        if node.output[0] in relus:
            rewriter.convolve(node, relus[node.output[0]], ranges)
        elif node.op_type == "Gather" and rewriter.is_large(node.input[0]) and not any(a.i for a in node.attribute):
            rewriter.lookup(node)
        elif node.output[0] not in absorbed:
            rewriter.nodes.append(node)
    body, rewriter.nodes = _needed_for({output.name for output in graph.output}, rewriter.nodes), []
    restored = sorted(filter(rewriter.is_large, _names_read(body)))
    for name in restored:  # the runtime computes these once, as it loads the file
        rewriter.restore(*rewriter.integers(name), name)
    nodes = [*rewriter.nodes, *body]
    needed = _names_read(nodes) - set(restored)
    needed |= {name.removesuffix(_INTEGERS) + _SCALES for name in needed if name.endswith(_INTEGERS)}
    tensors = [numpy_helper.from_array(value, name) for name, value in rewriter.weights.items() if name in needed]
    model.graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors))


def stored_weights(export: bytes) -> dict[str, np.ndarray]:
    """The network's weights that an export holds under their own names, as floats."""
    tensors = onnx.load_model_from_string(export).graph.initializer
    arrays = {
        tensor.name.removeprefix(WEIGHT_PREFIX): numpy_helper.to_array(tensor)
        for tensor in tensors
        if tensor.data_location != onnx.TensorProto.EXTERNAL
    }
    for name in [name.removesuffix(_INTEGERS) for name in arrays if name.endswith(_INTEGERS)]:
        arrays[name] = arrays[name + _INTEGERS].astype(np.float32) * arrays[name + _SCALES]
    return arrays
