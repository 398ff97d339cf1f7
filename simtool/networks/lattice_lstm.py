"""The Lattice LSTM with senses, for a whole batch at once: equations 1 to 14 of the paper in docs/lattice.md.

A word's cell needs only the state at its first character and the vector of its last. So it is computed at the step
where the word starts, and its share of equation 14 waits in a rolling window for the step where it ends.
Shapes: N texts, longest first; L steps; H the hidden width; W steps in the window.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch._higher_order_ops import scan
from torch.nn import functional

from simtool.features.lattice import SPARE


class _State(NamedTuple):
    h: Tensor  # [N, H]
    c: Tensor  # [N, H]
    waiting: Tensor  # [N, W × 2H]: for each step ahead, the sum of weight × cell and the sum of the weights


def _add_weighted(sums: Tensor, rows: Tensor, gates: Tensor, cells: Tensor) -> Tensor:
    """Add to some rows of `sums` the numerator and the denominator of a mean of cells, weighted by exp(gate)."""
    weights = gates.exp()
    terms = torch.cat([weights * cells, weights], 1).to(sums.dtype)
    if torch.compiler.is_exporting():  # index_add becomes ScatterND, whose threads race in ONNX Runtime
        return sums.scatter_add(0, rows.unsqueeze(1).expand_as(terms), terms)
    return sums.index_add(0, rows, terms)


class LatticeLSTM(nn.Module):
    def __init__(self, char_width: int, sense_width: int, hidden: int) -> None:
        super().__init__()
        self.hidden = hidden
        # Each of the paper's matrices is in two parts: for the inputs, which need no loop, and for the state.
        self.char_input = nn.Linear(char_width, 4 * hidden)  # i, f, o, c̃ of (1)
        self.char_state = nn.Parameter(torch.empty(hidden, 4 * hidden))
        self.sense_input = nn.Linear(sense_width, 3 * hidden)  # i, f, c̃ of (3) and (11)
        self.sense_state = nn.Parameter(torch.empty(hidden, 3 * hidden))
        self.link_input = nn.Linear(char_width, hidden)  # (5)
        self.link_state = nn.Parameter(torch.empty(hidden, hidden))
        for weight in (self.char_state, self.sense_state, self.link_state):
            nn.init.uniform_(weight, -(hidden**-0.5), hidden**-0.5)

    def _step(self, state: Sequence[Tensor], x: Tensor, words: Sequence[Tensor], senses: Sequence[Tensor]) -> _State:
        (h, c, waiting), (link_x, slots), (sense_x, texts, owners), hidden = state, words, senses, self.hidden
        arrived, weights, later = waiting.split([hidden, hidden, waiting.shape[1] - 2 * hidden], 1)

        gates, new = torch.addmm(x, h, self.char_state).split([3 * hidden, hidden], 1)
        (i, f, o), new = gates.sigmoid().split(hidden, 1), new.tanh()
        own = i.exp()
        merged = torch.addcmul(arrived, own, new) / (weights + own)  # (6) to (8), (14)
        c = torch.where(weights > 0, merged, torch.addcmul(f * c, i, new))  # (1) where no word ends
        h = o * c.tanh()  # (9)

        gates, new = torch.addmm(sense_x, h.index_select(0, texts), self.sense_state).split([2 * hidden, hidden], 1)
        i, f = gates.sigmoid().split(hidden, 1)  # (3), (11)
        cells = torch.addcmul(f * c.index_select(0, texts), i, new.tanh())  # (4), (12)
        sums, weights = _add_weighted(x.new_zeros(slots.shape[0], 2 * hidden), owners, i, cells).split(hidden, 1)
        cells = sums / weights  # (13)
        links = torch.addmm(link_x, cells, self.link_state).sigmoid()  # (5)
        window = torch.cat([later, x.new_zeros(h.shape[0], 2 * hidden)], 1).view(-1, 2 * hidden)
        return _State(h, c, _add_weighted(window, slots, links, cells).view_as(waiting))

    def _loop(self, state: _State, x: Tensor, words: list[Tensor], senses: list[Tensor], steps: Tensor) -> Tensor:
        unfinished, _, word_counts, _, sense_counts = steps.T.tolist()
        words_by_step = zip(*(part.split([*word_counts, SPARE]) for part in words), strict=True)
        senses_by_step = zip(*(part.split([*sense_counts, SPARE]) for part in senses), strict=True)
        states = []
        for count, inputs, *edges in zip(unfinished, x.unbind(), words_by_step, senses_by_step, strict=False):
            finished = 0 if x.is_cuda else len(inputs) - count  # a GPU would lose more by the extra calls
            if finished:
                state, inputs = _State(*(part[:count] for part in state)), inputs[:count]
            state = self._step(state, inputs, *edges)
            states.append(functional.pad(state.h, (0, 0, 0, finished)) if finished else state.h)
        return torch.stack(states, 1)

    def _scan(self, state: _State, x: Tensor, words: list[Tensor], senses: list[Tensor], steps: Tensor) -> Tensor:
        """The same loop, as one that an export keeps."""

        def take(parts: list[Tensor], start: Tensor, length: Tensor) -> list[Tensor]:
            count = length.item()
            torch._check(count >= 0)
            rows = start + torch.arange(count)
            return [part.index_select(0, rows) for part in parts]

        def advance(carry: list[Tensor], inputs: list[Tensor]) -> tuple[list[Tensor], Tensor]:
            x, step = inputs
            state = self._step(carry, x, take(words, step[1], step[2]), take(senses, step[3], step[4]))
            return list(state), state.h.clone()

        return scan(advance, list(state), [x, steps])[1].transpose(0, 1)

    def forward(self, x: Tensor, meanings: Tensor, words: Tensor, senses: Tensor, steps: Tensor, window: int) -> Tensor:
        """From the vectors of the characters [L, N, ·] and of the senses, and the features' tables, to [N, L, H]."""
        texts, hidden = x.shape[1], self.hidden
        state = _State(*(x.new_zeros(texts, width) for width in (hidden, hidden, window * 2 * hidden)))
        last_characters = x.flatten(0, 1).index_select(0, words[:, 0])
        run = self._scan if torch.compiler.is_exporting() else self._loop
        return run(
            state,
            self.char_input(x),
            [self.link_input(last_characters), words[:, 1].clone()],
            [self.sense_input(meanings), senses[:, 0].clone(), senses[:, 1].clone()],
            steps,
        )
