"""The layers that the papers' networks share.

Both texts of a pair go through a layer together. Shapes: B pairs, 2 sides, L tokens in the longest text, D the width.
A mask is [..., L, 1], with 1 for a token and 0 for the padding after it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from simtool.features.vocabulary import BUCKETS
from simtool.networks.base import Network

FAR = 1e4  # taken from padding, so that it wins no maximum and draws no attention
_SPREAD = 0.4  # of a table's first values


def float_on_cuda() -> AbstractContextManager[object]:
    """Ends autocast on CUDA, where cuDNN's LSTM would train in float16 with no loss scaling."""
    return torch.autocast("cuda", enabled=False) if torch.is_autocast_enabled("cuda") else nullcontext()


class FloatNetwork(Network):
    """A network that computes in float32 on CUDA."""

    logits: Callable[..., Tensor]  # takes the inputs by name

    def forward(self, **inputs: Tensor) -> Tensor:
        with float_on_cuda():
            return self.logits(**inputs)


class Table(nn.Embedding):
    """Token vectors. In training it takes some tokens as unknown, the same ones in every text of the batch."""

    def __init__(self, rows: int, width: int, forgetting: float = 0.0) -> None:
        super().__init__(rows, width)
        nn.init.normal_(self.weight, std=_SPREAD)
        self.forgetting = forgetting

    def remembered(self, rows: Tensor) -> Tensor:
        if not (self.training and self.forgetting):
            return rows
        lost = torch.rand(self.num_embeddings, device=rows.device) < self.forgetting
        return torch.where(lost[rows], 1 + rows % BUCKETS, rows)

    def read(self, rows: Tensor) -> Tensor:
        return self(self.remembered(rows))


class Recurrent(nn.Module):
    """An LSTM over padded texts, [..., L, inputs] to [..., L, width], with zeros for the padding.

    The mask is one more input and stands in for the bias. On padding all inputs are then zero, which leaves a zero
    state at zero, so the backward direction starts afresh at a text's last token. Packing would do the same slowly.
    """

    def __init__(self, inputs: int, hidden: int, *, both_ways: bool = True) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs + 1, hidden, bias=False, bidirectional=both_ways)
        self.hidden, self.suffixes = hidden, ("", "_reverse") if both_ways else ("",)
        self.width = hidden * len(self.suffixes)
        for weight in self._weights("ih"):
            nn.init.ones_(weight[hidden : 2 * hidden, -1])  # the forget gate starts open

    def _weights(self, kind: str) -> list[Tensor]:
        return [getattr(self.lstm, f"weight_{kind}_l0{suffix}") for suffix in self.suffixes]

    def _exported(self, x: Tensor) -> Tensor:
        def reordered(weight: Tensor) -> Tensor:
            i, f, g, o = weight.split(self.hidden)
            return torch.cat([i, o, f, g])

        ways = len(self.suffixes)
        states = torch.onnx.ops.symbolic(
            "LSTM",
            [x, *(torch.stack(list(map(reordered, self._weights(kind)))) for kind in ("ih", "hh"))],
            {"hidden_size": self.hidden, "direction": "bidirectional" if ways == 2 else "forward"},
            dtype=x.dtype,
            shape=(x.shape[0], ways, x.shape[1], self.hidden),
        )
        return states.transpose(1, 2).flatten(2)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        steps = torch.cat([x * mask, mask], -1).flatten(0, -3).transpose(0, 1)
        states = self._exported(steps) if torch.compiler.is_exporting() else self.lstm(steps)[0]
        return states.transpose(0, 1).reshape(*x.shape[:-1], self.width) * mask


class Window(nn.Module):
    """A convolution and a ReLU, [..., L, inputs] to [..., L, outputs], with zeros for the padding.

    It is one matrix product, since torch's convolutions plan anew for each shape of batch.
    """

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__()
        self.filters, self.size = nn.Linear(inputs * size, outputs), size

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.filters(torch.cat(shifts(x * mask, self.size), -1)).relu() * mask


def shifts(x: Tensor, size: int) -> list[Tensor]:
    """For each place in a window of `size` tokens, what stands there as the window slides over `x`."""
    padded = functional.pad(x, (0, 0, (size - 1) // 2, size // 2))
    return [padded.narrow(-2, shift, x.shape[-2]) for shift in range(size)]


def mask_of(rows: Tensor) -> Tensor:
    return (rows > 0).unsqueeze(-1).float()


def mean_pool(h: Tensor, mask: Tensor) -> Tensor:
    return (h * mask).sum(-2) / mask.sum(-2)


def max_pool(h: Tensor, mask: Tensor) -> Tensor:
    return (h + (mask - 1) * FAR).amax(-2)


def equal_tokens(codes: Tensor) -> Tensor:
    """From [B, 2, L], whether each token equals each token of the other text: [B, 2, L, L]."""
    return (codes.unsqueeze(3) == codes.flip(1).unsqueeze(2)).float()


def attend(h: Tensor, mask: Tensor, bonus: Tensor | float = 0.0) -> Tensor:
    """For each token of [B, 2, L, D], the other text's tokens, weighted by a softmax of their dot products with it."""
    other = h.flip(1)
    return (h @ other.mT + ((mask.flip(1).mT - 1) * FAR + bonus)).softmax(3) @ other


def contrast(h: Tensor, attended: Tensor) -> Tensor:
    """ESIM's enhancement: [..., D] twice to [..., 4D]."""
    return torch.cat([h, attended, h - attended, h * attended], -1)
