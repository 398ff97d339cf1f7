"""`sse`: shortcut-stacked BiLSTMs encode each text alone, and two classic measures join them in the classifier.

After Huang, Zhao and Jia, 基于biLSTM的新型文本相似度计算模型. Shapes are as in layers.py.
"""

import torch
from torch import Tensor, nn

from simtool.features.sse import SSEFeatures
from simtool.networks.layers import FloatNetwork, Recurrent, Table, Window, mask_of, max_pool

_STACK = 3
_LIKENESS_WIDTH = 32


class SSE(FloatNetwork):
    def __init__(self, features: SSEFeatures) -> None:
        super().__init__()
        settings = features.settings
        dim, hidden, dense, encoder = settings.dim, settings.hidden, settings.dense, settings.encoder
        self.unit, width = settings.unit, hidden if encoder == "lstm" else 2 * hidden
        self.table = Table(features.vocabulary.size, dim, settings.token_dropout)
        self.window = Window(dim, width, 3) if encoder == "cnn" else None
        depth = {"stacked": _STACK, "cnn": 0}.get(encoder, 1)
        self.layers = nn.ModuleList(
            Recurrent(dim + below * width, hidden, both_ways=encoder != "lstm") for below in range(depth)
        )
        self.compare = nn.Linear(4 * width, dense)
        self.likeness = nn.Linear(2, _LIKENESS_WIDTH) if settings.features else None
        self.hidden = nn.Linear(dense + _LIKENESS_WIDTH * settings.features, dense)
        self.output = nn.Linear(dense, 1)
        self.dropout = nn.Dropout(settings.dropout)

    def tables(self) -> dict[str, nn.Embedding]:
        return {self.unit: self.table}

    def _encode(self, rows: Tensor) -> Tensor:
        """[B, 2, L] to [B, 2, D]. Each layer reads the embeddings and the outputs of all layers below it."""
        mask, outputs = mask_of(rows), [self.dropout(self.table.read(rows))]
        for layer in self.layers:
            outputs.append(layer(torch.cat(outputs, 3), mask))
        return max_pool(self.window(outputs[0], mask) if self.window else outputs[-1], mask)

    def logits(self, tokens: Tensor, likeness: Tensor) -> Tensor:
        u = self._encode(tokens[..., 0])
        v = u.flip(1)  # so the classifier sees both orders
        h = self.compare(torch.cat([u, v, (u - v).abs(), u * v], 2)).relu()
        if self.likeness:
            h = torch.cat([h, self.likeness(likeness * 2 - 1).relu().unsqueeze(1).expand(-1, 2, -1)], 2)
        return self.output(self.dropout(self.hidden(self.dropout(h)).relu())).mean((1, 2))
