"""`compact`: convolutions over each text, attention between the two, and a symmetric head.

Every layer that runs once a unit is a convolution and a ReLU, which an int8 export turns into one integer kernel.
Shapes: B pairs, L and M units in the two texts, D the width.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from simtool.features.compact import BUCKETS, CompactFeatures
from simtool.features.units import KIND_SHIFT
from simtool.networks.base import VectorNetwork

_CLUES = 4
_FAR = 1e4  # taken from the attention logit of padding


class Convolution(nn.Conv1d):
    """[B, L, inputs] to [B, L, outputs], with a ReLU."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__(inputs, outputs, size, padding=size // 2)

    def forward(self, x: Tensor) -> Tensor:
        if torch.compiler.is_exporting():
            return super().forward(x.transpose(1, 2)).relu().transpose(1, 2)
        # The same sum as one matrix product: torch's convolutions plan anew for each shape, and batches vary.
        size, length = self.kernel_size[0], x.shape[1]
        if size > 1:
            x = functional.pad(x, (0, 0, size // 2, size // 2))
            x = torch.cat([x[:, shift : shift + length] for shift in range(size)], 2)
        return functional.linear(x, self.weight.transpose(1, 2).flatten(1), self.bias).relu()


def _clues(units: Tensor, bigrams: Tensor) -> Tensor:
    """From how often the other text has each unit [B, L] and each bigram [B, L - 1], four clues a unit [B, L, 4].

    The other text has the unit; has the bigram that it ends; has the one that it starts; and how often it has the unit.
    """
    ends, starts = (functional.pad(bigrams.clamp(max=1), sides) for sides in ((1, 0), (0, 1)))
    return torch.stack([units.clamp(max=1), ends, starts, units.clamp(max=4) * 0.25], 2)


def _mean(h: Tensor, mask: Tensor) -> Tensor:
    return ((mask / mask.sum(1, keepdim=True)).transpose(1, 2) @ h).squeeze(1)


class Round(nn.Module):
    """Each unit looks up its counterpart in the other text, and notes how the two differ."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.sharpness = nn.Parameter(torch.tensor([1.0]))
        self.bonus = nn.Parameter(torch.tensor([2.0]))  # for an equal unit
        self.fuse = Convolution(3 * width + _CLUES, width, 1)
        self.mix = Convolution(width, width, 3)
        self.scale = width**-0.5

    def affinity(self, p: Tensor, q: Tensor, same: Tensor) -> Tensor:
        # Multiplied in this order, `sharpness` is not folded into a constant, and --from finds it in an export.
        return (p @ q.transpose(1, 2)) * self.scale * self.sharpness + same * self.bonus  # [B, L, M]

    def forward(
        self, h: Tensor, mask: Tensor, clues: Tensor, affinity: Tensor, other: Tensor, other_mask: Tensor
    ) -> Tensor:
        counterpart = (affinity + (other_mask.transpose(1, 2) - 1) * _FAR).softmax(2).to(h.dtype) @ other
        fused = self.fuse(torch.cat([h, counterpart, (h - counterpart).abs(), clues], 2)) * mask
        return fused + self.mix(fused)


class Compact(VectorNetwork):
    def __init__(self, features: CompactFeatures) -> None:
        super().__init__()
        self.settings = settings = features.settings
        width, self.vector_width = settings.width, settings.vector
        self.units = nn.Embedding(features.unit_rows, width)
        self.bigrams = nn.Embedding(features.bigram_rows, width, padding_idx=0) if features.bigram_rows > 1 else None
        nn.init.normal_(self.units.weight, std=0.5)
        if self.bigrams is not None:
            nn.init.normal_(self.bigrams.weight[1:], std=0.25)
        self.layers = nn.ModuleList(Convolution(width, width, 3) for _ in range(settings.layers))
        self.rounds = nn.ModuleList(Round(width) for _ in range(settings.rounds))
        self.project = nn.Linear(width, settings.vector)
        self.hidden = nn.Linear(4 * width + 1, width)
        self.output = nn.Linear(width + 1, 1)
        self.dropout = nn.Dropout(settings.dropout)
        with torch.no_grad():  # the sentence vector starts as the mean embedding, which a good table makes a good one
            nn.init.eye_(self.project.weight)
            for parameter in (self.project.bias, *self.layers.parameters()):
                parameter.mul_(0.1)

    def tables(self) -> dict[str, nn.Embedding]:
        return {"char": self.units} | ({} if self.bigrams is None else {"bigram": self.bigrams})

    def _forget(self, *texts: Tensor) -> list[Tensor]:
        """Take some units and bigrams as unknown, the same ones in every text, to learn what to do with new ones."""
        device = texts[0].device
        lost_units = torch.rand(self.units.num_embeddings, device=device) < self.settings.unit_dropout
        bigram_rows = 1 if self.bigrams is None else self.bigrams.num_embeddings
        lost_bigrams = torch.rand(bigram_rows, device=device) < self.settings.bigram_dropout
        changed = []
        for text in texts:
            rows, bigrams, codes = text.unbind(2)
            lost = lost_units[rows] & (rows > 0)
            rows = torch.where(lost, 1 + (codes >> KIND_SHIFT) * BUCKETS + codes % BUCKETS, rows)
            bigrams = bigrams * ~(lost | lost.roll(-1, 1) | lost_bigrams[bigrams])
            changed.append(torch.stack([rows, bigrams, codes], 2))
        return changed

    def _encode(self, text: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From [B, L, 3]: the units in context [B, L, D], the mask [B, L, 1] and the sentence vector."""
        rows = text[:, :, 0]
        h = self.units(rows)
        if self.bigrams is not None:
            h = h + self.bigrams(text[:, :, 1])
        if torch.is_autocast_enabled(h.device.type):
            h = h.to(torch.get_autocast_dtype(h.device.type))
        mask = (rows > 0).unsqueeze(2).to(h.dtype)
        h = self.dropout(h)
        for layer in self.layers:
            h = h * mask  # only where a neighbour could see the padding
            h = h + layer(h)
        return h, mask, functional.normalize(self.project(_mean(h, mask)).float(), dim=1)

    def embed(self, text: Tensor) -> Tensor:
        return self._encode(text)[2]

    def compare(self, a: Tensor, b: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        if self.training:
            a, b = self._forget(a, b)
        (p, p_mask, u), (q, q_mask, v) = self._encode(a), self._encode(b)
        same = (a[:, :, 2].unsqueeze(2) == b[:, :, 2].unsqueeze(1)).to(p.dtype) * p_mask
        runs = same[:, 1:, 1:] * same[:, :-1, :-1]
        p_clues, q_clues = (_clues(same.sum(axis), runs.sum(axis)).to(p.dtype) for axis in (2, 1))
        for meet in self.rounds:
            assert isinstance(meet, Round)
            affinity = meet.affinity(p, q, same)
            p, q = (
                meet(p, p_mask, p_clues, affinity, q, q_mask),
                meet(q, q_mask, q_clues, affinity.transpose(1, 2), p, p_mask),
            )
        # A round's output is never negative, so zeroed padding cannot win a maximum.
        p, q = (torch.cat([(h * mask).amax(1), _mean(h, mask)], 1) for h, mask in ((p, p_mask), (q, q_mask)))
        cosine = (u * v).sum(1, keepdim=True) * 4  # to the scale of the other inputs
        hidden = self.hidden(self.dropout(torch.cat([p + q, (p - q).abs(), cosine], 1))).relu()
        return self.output(torch.cat([hidden, cosine], 1)).squeeze(1), (u, v)
