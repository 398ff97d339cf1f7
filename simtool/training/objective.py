"""The loss: log loss on the pairs, and for a network that gives vectors, two more that shape those."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from simtool.features.base import Encoded, Features
from simtool.networks.base import Network, VectorNetwork
from simtool.scoring.torch_backend import tensors, to_device
from simtool.training.teaching import Lessons
from simtool.training.team import Team

_SHARPNESS = 20.0  # cosines to logits, for telling a text's partner from the rest of the batch
_PARTNER_WEIGHT = 0.2
_LESSON_WEIGHT = 2.0


class Objective(nn.Module):
    """The loss of one batch, of which this process computes its share."""

    def __init__(
        self, network: Network, features: Features, encoded: Encoded, lessons: Lessons | None, team: Team
    ) -> None:
        super().__init__()
        self.network = network
        self._features, self._encoded, self._lessons, self._team = features, encoded, lessons, team

    def forward(self, a: np.ndarray, b: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> Tensor:
        team, network = self._team, self.network
        mine, weight = team.share(len(a))
        inputs = tensors(self._features.collate(self._encoded, a[mine], b[mine]), team.device)
        logits, vectors = network.with_vectors(**inputs)
        loss = torch.zeros((), device=team.device)
        if vectors:
            u, v = (team.gather(side, len(a)) for side in vectors)
            loss = _PARTNER_WEIGHT * self._partner_loss(u, v, a, b, labels)
        if self._lessons and isinstance(network, VectorNetwork):
            loss = loss + _LESSON_WEIGHT * self._lesson_loss(network, self._lessons, len(a), rng)
        truth = to_device(labels[mine], team.device)
        return loss + weight * functional.binary_cross_entropy_with_logits(logits.float(), truth, reduction="sum")

    def _partner_loss(self, u: Tensor, v: Tensor, a: np.ndarray, b: np.ndarray, labels: np.ndarray) -> Tensor:
        """In a match, each text's vector should pick out its partner among the batch's texts of the other side."""
        device = self._team.device
        first, second, weights = (to_device(array, device) for array in (a, b, np.maximum(0, 2 * labels - 1)))
        with torch.autocast(device.type, enabled=False):
            logits = _SHARPNESS * u @ v.T
        # Rows that share a text may well match each other too, so they are no rivals.
        related = (first[:, None] == first) | (second[:, None] == second) | (first[:, None] == second)
        related = (related | related.T).fill_diagonal_(False)
        logits = logits.masked_fill(related, -_SHARPNESS)
        surprise = (logits.logsumexp(0) + logits.logsumexp(1)) / 2 - logits.diagonal()
        return (surprise * weights).sum() / weights.sum().clamp(min=1)

    def _lesson_loss(self, network: VectorNetwork, lessons: Lessons, count: int, rng: np.random.Generator) -> Tensor:
        rows = lessons.draw(count, rng)
        mine, weight = self._team.share(len(rows))
        vectors = network.embed(**tensors(self._features.collate_texts(lessons.encoded, rows[mine]), self._team.device))
        targets = lessons.targets[to_device(rows[mine], self._team.device)]
        return weight * (1 - (vectors * targets).sum(1)).sum()
