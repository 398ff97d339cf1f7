"""`crosslingual`: words with their morphology and part of speech, BiLSTM and CNN encoders, and ESIM's attention.

After Guo, Zhou and Zhou, 融合词语多特征的汉老短文本相似度计算, whose equation numbers these are. Shapes are as in
layers.py, and side 0 is the Chinese one.
"""

from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional

from simtool.features.crosslingual import SIDES, CrosslingualFeatures, CrosslingualSettings
from simtool.features.vocabulary import FIRST
from simtool.networks import layers
from simtool.networks.layers import FloatNetwork, Recurrent, Table, Window
from simtool.text.tags import TAGS

_UNIT_WIDTH, _UNIT_HIDDEN, _TAG_WIDTH, _KERNEL, _POOL = 50, 25, 50, 3, 4  # sections 4.3.2 and 5.2
_DENSE = 128
_CLUES, _EVIDENCE = 9, 32
_DIAGONAL_PULL = 0.5  # of cosine, lost by a counterpart at the other end of its text
_CENTRE_STRIDE = 16  # every so many rows of a table are enough to find its centre


class Morphology(nn.Module):
    """A vector for each word, from its strokes or Lao units: a BiLSTM, then convolutions, then the maximum."""

    def __init__(self, settings: CrosslingualSettings, side: str, rows: int) -> None:
        super().__init__()
        self.table = Table(rows, _UNIT_WIDTH)
        self.order = Recurrent(_UNIT_WIDTH, _UNIT_HIDDEN) if settings.morphology != "cnn" else None
        width = self.order.width if self.order else _UNIT_WIDTH
        sizes = settings.kernels(side) if settings.morphology != "bilstm" else []
        self.windows = nn.ModuleList(Window(width, settings.filters, size) for size in sizes)
        self.width = settings.filters * len(sizes) or width

    def forward(self, pieces: Tensor, numbers: Tensor) -> Tensor:
        owners, rows = pieces[:, :1], pieces[:, 1:]
        h, mask = self.table(rows), layers.mask_of(rows)
        if self.order:
            h = self.order(h, mask)
        found = torch.cat([window(h, mask).amax(1) for window in self.windows] or [layers.max_pool(h, mask)], 1)
        words = torch.full_like(found, -1).scatter_reduce(0, owners.expand_as(found), found, "amax")
        return functional.embedding(numbers, words)


class Lexical(nn.Module):
    """Evidence straight from the aligned vectors, which holds for words that no training pair has."""

    def __init__(self) -> None:
        super().__init__()
        self.judge = nn.Linear(_CLUES, _EVIDENCE)
        self.tags = Table(len(TAGS), _EVIDENCE)
        self.width = 2 * _EVIDENCE + 4

    def forward(self, vectors: Tensor, rows: Tensor, codes: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        lengths, other = mask.sum(2, keepdim=True), mask.flip(1).mT
        known = (rows >= FIRST).unsqueeze(3).float() * mask
        vectors = functional.normalize(vectors, dim=3) * known
        equal = layers.equal_tokens(codes)
        cosines = torch.maximum(vectors @ vectors.flip(1).mT, equal * 2 - 1)  # [B, 2, L, L]
        places = (mask.cumsum(2) - 0.5) / lengths
        apart = (places - places.flip(1).mT).abs()
        best, near = ((c + other - 1).amax(3, keepdim=True) for c in (cosines, cosines - _DIAGONAL_PULL * apart))
        usual = (cosines * other).sum(3, keepdim=True) / lengths.flip(1)
        rarity = ((rows - FIRST).clamp(min=0).unsqueeze(3) + 1.0).log() / 5 * known
        size = (lengths.flip(1).log() - 3).expand_as(best)
        clues = [best * 6 - 3, near * 6 - 3, usual * 6, best**3 * 4, equal.amax(3, keepdim=True), known, rarity, size]
        each = (self.judge(torch.cat([*clues, rarity * (best * 4 - 2)], 3)) + self.tags(tags)).relu()
        zh, lo = lengths.flatten(1).log().split(1, 1)
        return torch.cat([layers.mean_pool(each, mask).flatten(1) * 4, zh - 3, lo - 3, lo - zh, (lo - zh).abs()], 1)


class Crosslingual(FloatNetwork):
    tag_shares: Tensor

    def __init__(self, features: CrosslingualFeatures) -> None:
        super().__init__()
        self.settings = settings = features.settings
        self.words = nn.ModuleList(
            Table(features.vocabularies[side].size, settings.dim, settings.token_dropout) for side in SIDES
        ).requires_grad_(settings.vectors != "frozen")
        shapes = [Morphology(settings, side, features.units.size) for side in SIDES if settings.morphology != "none"]
        self.shapes, self.shape_width = nn.ModuleList(shapes), max((shape.width for shape in shapes), default=0)
        self.tags = Table(len(TAGS), _TAG_WIDTH) if settings.pos else None
        shares = torch.tensor([features.state["tag_shares"][side] for side in SIDES])
        self.register_buffer("tag_shares", shares, persistent=False)
        inputs = settings.dim + self.shape_width + _TAG_WIDTH * settings.pos + settings.pos_weights
        self.context = Recurrent(inputs, settings.hidden)
        self.local = Window(inputs, settings.filters, _KERNEL) if settings.cnn else None
        width = (self.context.width + settings.filters * settings.cnn) * (4 if settings.attention else 1)
        self.hidden = nn.Linear(4 * width, _DENSE)
        self.lexical = Lexical() if settings.lexical else None
        self.evidence = nn.Linear(self.lexical.width, _DENSE, bias=False) if self.lexical else None
        self.output = nn.Linear(_DENSE, 1)
        self.dropout = nn.Dropout(settings.dropout)

    def tables(self) -> dict[str, nn.Embedding]:
        return {side: table for side, table in zip(SIDES, self.words, strict=True) if isinstance(table, Table)}

    def _vectors(self, table: nn.Module, rows: Tensor) -> tuple[Tensor, Tensor]:
        """One side's rows as this batch knows them, and their vectors: of length 1, less the mean of all such."""
        assert isinstance(table, Table)
        rows = table.remembered(rows)
        centre = functional.normalize(table.weight[::_CENTRE_STRIDE].detach(), dim=1).mean(0)
        return rows, functional.normalize(table(rows), dim=2) - centre

    def _word_features(self, tags: Tensor, numbers: Tensor, pieces: tuple[Tensor, Tensor]) -> list[Tensor]:
        found = []
        if self.shapes:
            sides = [shape(*given) for shape, *given in zip(self.shapes, pieces, numbers.unbind(1), strict=True)]
            found.append(torch.stack([functional.pad(h, (0, self.shape_width - h.shape[2])) for h in sides], 1))
        if self.tags:
            found.append(self.tags(tags))
        if self.settings.pos_weights:
            found.append(torch.stack([self.tag_shares[side][tags[:, side]] for side in (0, 1)], 1).unsqueeze(3))
        return found

    def logits(self, tokens: Tensor, zh_pieces: Tensor, lo_pieces: Tensor) -> Tensor:
        rows, codes, tags, numbers = tokens.unbind(3)
        mask = layers.mask_of(rows)
        sides = map(self._vectors, self.words, rows.unbind(1))
        rows, vectors = (torch.stack(both, 1) for both in zip(*sides, strict=True))
        scaled = vectors * (0.5 * self.settings.dim**0.5)
        x = self.dropout(torch.cat([scaled, *self._word_features(tags, numbers, (zh_pieces, lo_pieces))], 3))
        h = self.context(x, mask)
        if self.local:
            pooled = reduce(torch.maximum, layers.shifts(self.local(x, mask), _POOL))  # (2), (3)
            h = torch.cat([h, pooled], 3)  # (4), (5)
        if self.settings.attention:
            h = layers.contrast(h, layers.attend(h, mask))  # (6) to (10)
        zh, lo = torch.cat([layers.mean_pool(h, mask), layers.max_pool(h, mask)], 2).unbind(1)
        hidden = self.hidden(self.dropout(torch.cat([(zh - lo).abs(), zh * lo], 1)))  # (11)
        if self.lexical and self.evidence:
            hidden = hidden + self.evidence(self.lexical(vectors, rows, codes, tags, mask))
        return self.output(functional.elu(hidden)).squeeze(1)  # (12), (13)
