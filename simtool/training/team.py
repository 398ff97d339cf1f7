"""The processes that train together under torchrun. Alone, a process is a team of one."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, distributed, nn

from simtool.errors import SimtoolError
from simtool.terminal import log


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Only the leader writes files and messages."""
        return self.rank == 0

    def share(self, count: int) -> tuple[np.ndarray, float]:
        """The places in a batch that this process computes, and the weight that turns their sum into the mean.

        Gradients are averaged over the team. A process with no place of its own repeats one, with no weight.
        """
        if self.rank >= count:
            return np.zeros(1, np.int64), 0.0
        return np.arange(self.rank, count, self.size), self.size / count

    def gather(self, mine: Tensor, count: int) -> Tensor:
        """The rows of the whole batch, from each process's share of them. Gradients flow back."""
        if self.size == 1:
            return mine
        from torch.distributed.nn.functional import all_reduce

        whole = mine.new_zeros(count, *mine.shape[1:]) + 0 * mine.sum()
        if self.rank < count:
            whole[self.rank :: self.size] = mine
        return all_reduce(whole)

    def wrap(self, module: nn.Module) -> nn.Module:
        if self.size == 1:
            return module
        return nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)

    def agree(self, value: object) -> object:
        """The leader's value."""
        box = [value]
        if self.size > 1:
            distributed.broadcast_object_list(box)
        return box[0]

    def check_same(self, fingerprint: str) -> None:
        if self.agree(fingerprint) != fingerprint:
            raise SimtoolError(
                f"process {self.rank} has other rows or options than process 0. Give each the same files."
            )


@contextmanager
def join_team(device: torch.device) -> Iterator[Team]:
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Team(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    team = Team(device, distributed.get_rank(), distributed.get_world_size())
    if not team.leads:
        log.setLevel(logging.ERROR)
    try:
        yield team
    finally:
        distributed.destroy_process_group()
