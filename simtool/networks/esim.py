"""`esim`: a BiLSTM encodes each text, and the matcher compares them. `lattice` has the same matcher.

After Chen et al., Enhanced LSTM for Natural Language Inference. Equation numbers are the lattice paper's, and shapes
are as in layers.py.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from simtool.features.esim import ESIMFeatures, MatcherSettings
from simtool.networks import layers
from simtool.networks.base import Network
from simtool.networks.layers import Recurrent, Table

_POOLS = {"mean": [layers.mean_pool], "max": [layers.max_pool], "both": [layers.mean_pool, layers.max_pool]}


class Matcher(nn.Module):
    """From the encoded texts [B, 2, L, D] to logits: equations 16 to 20."""

    def __init__(self, settings: MatcherSettings, width: int) -> None:
        super().__init__()
        hidden, self.attention, self.pools = settings.hidden, settings.attention, _POOLS[settings.pooling]
        self.contrastive = settings.contrastive
        exact = settings.exact and settings.attention
        self.bonus = nn.Parameter(torch.tensor([2.0])) if exact else None  # for an equal token
        self.fuse = nn.Linear(4 * width, hidden) if settings.attention and settings.fusion == "esim" else None
        self.compose = Recurrent((hidden if self.fuse else width) + exact, hidden)
        self.hidden = nn.Linear(2 * len(self.pools) * self.compose.width, hidden)
        self.output = nn.Linear(hidden, 1)
        self.dropout = nn.Dropout(settings.dropout)

    def _meet(self, p: Tensor, mask: Tensor, codes: Tensor) -> Tensor:
        bonus: Tensor | float = 0.0
        flags = []
        if self.bonus is not None:
            equal = layers.equal_tokens(codes)
            bonus, flags = self.bonus * equal, [equal.amax(3, keepdim=True) * 4 - 2]
        attended = layers.attend(p, mask, bonus)  # (16)
        fused = self.fuse(layers.contrast(p, attended)).relu() if self.fuse else attended
        return torch.cat([self.dropout(fused), *flags], 3)

    def forward(self, p: Tensor, mask: Tensor, codes: Tensor) -> Tensor:
        u = self.compose(self._meet(p, mask, codes) if self.attention else p, mask)  # (17)
        v = torch.cat([pool(u, mask) for pool in self.pools], 2)  # (18)
        both_orders = torch.cat([v, v.flip(1)], 2)  # (19)
        return self.output(self.hidden(self.dropout(both_orders)).relu()).mean((1, 2))  # (20)


class MatcherNetwork(Network):
    """An encoder, and the matcher on its states."""

    encode: Callable[..., Tensor]  # from the tokens' rows [B, 2, L], and any other inputs by name, to [B, 2, L, D]
    matcher: Matcher

    def _match(self, tokens: Tensor, **others: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows, codes = tokens.unbind(3)
        with layers.float_on_cuda():
            states, mask = self.encode(rows, **others), layers.mask_of(rows)
            return self.matcher(states, mask, codes), states, mask

    def forward(self, **inputs: Tensor) -> Tensor:
        return self._match(**inputs)[0]

    def with_vectors(self, **inputs: Tensor) -> tuple[Tensor, Sequence[Tensor]]:
        logits, states, mask = self._match(**inputs)
        if not self.matcher.contrastive:
            return logits, ()
        return logits, functional.normalize(layers.mean_pool(states, mask).float(), dim=2).unbind(1)


class ESIM(MatcherNetwork):
    def __init__(self, features: ESIMFeatures) -> None:
        super().__init__()
        settings = features.settings
        self.unit = settings.unit
        self.table = Table(features.vocabulary.size, settings.dim, settings.token_dropout)
        self.encoder = Recurrent(settings.dim, settings.hidden)
        self.matcher = Matcher(settings, self.encoder.width)
        self.dropout = nn.Dropout(settings.dropout)

    def tables(self) -> dict[str, nn.Embedding]:
        return {self.unit: self.table}

    def encode(self, rows: Tensor) -> Tensor:
        return self.encoder(self.dropout(self.table.read(rows)), layers.mask_of(rows))
