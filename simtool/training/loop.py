"""The one training loop. Every random choice follows from the seed, the epoch and the step, so a run can resume."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.attention import sdpa_kernel

from simtool.errors import SimtoolError
from simtool.features.base import Encoded, Features
from simtool.features.batching import training_batches
from simtool.features.settings import Settings
from simtool.machine import fast_in_bf16
from simtool.metrics import measure
from simtool.networks.base import Network
from simtool.scoring.scorer import Scorer
from simtool.scoring.torch_backend import PLAIN_ATTENTION
from simtool.terminal import log, progress
from simtool.training.checkpoint import Checkpoint, Position, Weights, snapshot
from simtool.training.examples import Examples
from simtool.training.negatives import NegativeSampler
from simtool.training.objective import Objective
from simtool.training.teaching import Lessons
from simtool.training.team import Team

_LEAST_STEPS = 40  # an epoch of few rows takes smaller batches
_LEAST_BATCH = 8
_WARM_UP = 0.1
_CHECK_EVERY = 200  # steps between looks at the loss, each of which makes the host wait for a GPU
_SAVE_EVERY = 300  # seconds
_CLIP = 5.0


def _rate(settings: Settings, epochs_done: float) -> float:
    if settings.schedule == "halving":
        return settings.rate * 0.5 ** (epochs_done // 2)
    if settings.schedule == "one-cycle":
        done = epochs_done / settings.epochs
        return settings.rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
    return settings.rate


def _optimizer(network: Network, settings: Settings) -> torch.optim.Optimizer:
    tables = {module.weight for module in network.modules() if isinstance(module, torch.nn.Embedding)}
    groups: list[dict[str, Any]] = [
        {"params": [], "pace": settings.table_pace, "weight_decay": settings.weight_decay},
        {"params": [], "pace": 1.0, "weight_decay": settings.weight_decay},
        {"params": [], "pace": 1.0, "weight_decay": 0.0},
    ]
    for parameter in network.parameters():
        if parameter.requires_grad:
            groups[0 if parameter in tables else 1 if parameter.dim() > 1 else 2]["params"].append(parameter)
    return torch.optim.AdamW(groups, settings.rate, fused=True)


def encode_examples(features: Features, examples: Examples) -> Encoded:
    encoded = features.encode(examples.texts)
    for row, reason in features.too_long(encoded, examples.a, examples.b).items():
        raise SimtoolError(f"the row with '{examples.texts[examples.a[row]][:20]}…': {reason}.")
    return encoded


@dataclass
class Loop:
    network: Network
    scorer: Scorer  # over the same network
    train: Examples
    dev: Examples
    lessons: Lessons | None
    team: Team
    seed: int
    checkpoint: Checkpoint | None
    slack: float = 0.0  # the dev AUC by which a later epoch may fall short of the best, and still be the one kept

    def __post_init__(self) -> None:
        features, train = self.scorer.features, self.train
        self._settings: Settings = features.settings
        self._encoded, self._dev_encoded = encode_examples(features, train), encode_examples(features, self.dev)
        self._objective = self.team.wrap(Objective(self.network, features, self._encoded, self.lessons, self.team))
        self._optimizer = _optimizer(self.network, self._settings)
        self._sampler = (
            NegativeSampler(train.texts, train.a, train.b, train.matches) if self._settings.negatives else None
        )
        self._position = Position()
        self._best: Weights = {}

    def run(self, *, resume: bool) -> Position:
        """Train, and leave the best epoch's weights in the network."""
        if resume and self.checkpoint:
            self._position, self._best = self.checkpoint.restore(self.network, self._optimizer)
            log.info("resuming in epoch %d", self._position.epoch + 1)
        position, settings = self._position, self._settings
        while self._unfinished():
            started = time.perf_counter()
            loss, rows = self._epoch()
            seconds = time.perf_counter() - started
            position.epoch, position.step = position.epoch + 1, 0
            merit = self.team.agree(self._merit())
            assert isinstance(merit, list)
            if [merit[0] + self.slack, *merit[1:]] > position.best_merit:
                position.best_epoch, self._best = position.epoch, snapshot(self.network)
                position.best_merit = max(merit, position.best_merit)
            if self._unfinished():
                self._save()
            log.info(
                "epoch %d of %d: loss %.4f, dev AUC %.4f, %.0f s, %s pairs/s",
                *(position.epoch, settings.epochs, loss, merit[0], seconds, f"{rows / seconds:,.0f}"),
            )
        self.network.load_state_dict(self._best)
        return position

    def _unfinished(self) -> bool:
        return self._position.epoch < min(self._settings.epochs, self._position.best_epoch + self._settings.patience)

    def dev_logits(self) -> np.ndarray:
        return self.scorer.logits(self._dev_encoded, self.dev.a, self.dev.b)

    def _merit(self) -> list[float]:
        """Dev AUC, and to break ties the negated log loss."""
        logits = self.dev_logits()
        self._check(float(logits.sum()))
        log_loss = (np.logaddexp(0, logits) - self.dev.labels * logits).mean()
        return [measure(self.dev.matches, logits)["auc"] or 0.0, -float(log_loss)]

    def _epoch(self) -> tuple[float, int]:
        """Finish the current epoch. Returns the mean loss, and the rows seen."""
        position, settings = self._position, self._settings
        rng = np.random.default_rng([self.seed, position.epoch])
        train = self.train
        if self._sampler:
            train = train.with_negatives(*self._sampler.draw(settings.negatives, rng, hard=0.25, similar_length=0.5))
        a, b, labels = train.a, train.b, train.labels
        size = min(settings.batch, max(_LEAST_BATCH, len(a) // _LEAST_STEPS))
        batches = training_batches(self._encoded.widths[a], self._encoded.widths[b], size, rng)
        remaining = batches[position.step :]
        total, saved = torch.zeros((), device=self.team.device), time.monotonic()
        self.network.train()
        with progress(f"epoch {position.epoch + 1} of {settings.epochs}", len(remaining)) as advance:
            for rows in remaining:
                rate = _rate(settings, position.epoch + (position.step + 0.5) / len(batches))
                total += self._step(a[rows], b[rows], labels[rows], rate)
                position.step += 1
                advance(1)
                due = time.monotonic() - saved > _SAVE_EVERY
                if due or position.step % _CHECK_EVERY == 0:
                    self._check(total.item())
                if due:
                    self._save()
                    saved = time.monotonic()
        self._check(total.item())
        return total.item() / max(1, len(remaining)), sum(map(len, remaining))

    def _step(self, a: np.ndarray, b: np.ndarray, labels: np.ndarray, rate: float) -> torch.Tensor:
        rng = np.random.default_rng([self.seed, self._position.epoch, self._position.step + 1])
        seed, device = int(rng.integers(1 << 62)), self.team.device
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)
        with torch.autocast(device.type, torch.bfloat16, fast_in_bf16(device.type)), sdpa_kernel(PLAIN_ATTENTION):
            loss = self._objective(a, b, labels, rng)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _CLIP, foreach=True)
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["pace"]
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss.detach()

    def _check(self, value: float) -> None:
        if not math.isfinite(value):
            raise SimtoolError(
                f"training reached NaN in epoch {self._position.epoch + 1}, and no model was written. "
                f"Lower the learning rate: --set rate={self._settings.rate / 10:g}"
            )

    def _save(self) -> None:
        if self.checkpoint and self.team.leads:
            self.checkpoint.save(self._position, self.network, self._best, self._optimizer)
