"""Where an unfinished run stands, in one safetensors file beside the model that it will become."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
import torch

from simtool.errors import SimtoolError
from simtool.formats.model import reading
from simtool.formats.safe import whole_file

Weights = dict[str, torch.Tensor]


@dataclass
class Position:
    epoch: int = 0
    step: int = 0  # within the epoch
    best_epoch: int = 0  # from 1
    best_merit: list[float] = field(default_factory=list)


def snapshot(network: torch.nn.Module) -> Weights:
    return {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in network.state_dict().items()}


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str  # of the rows and options

    @staticmethod
    def beside(model: Path) -> Path:
        return model.resolve().with_name(model.resolve().name + ".resume")

    def save(
        self, position: Position, network: torch.nn.Module, best: Weights, optimizer: torch.optim.Optimizer
    ) -> None:
        moments = optimizer.state_dict()["state"]
        tensors = {
            **{f"now/{name}": tensor for name, tensor in snapshot(network).items()},
            **{f"best/{name}": tensor for name, tensor in best.items()},
            **{f"adam/{n}/{key}": tensor.cpu() for n, state in moments.items() for key, tensor in state.items()},
        }
        metadata = {"fingerprint": self.fingerprint, "position": json.dumps(asdict(position))}
        with whole_file(self.path) as stream:
            stream.write(safetensors.torch.save(tensors, metadata))

    def restore(self, network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> tuple[Position, Weights]:
        """Load the network and the optimizer, and return the position and the best weights so far."""
        with reading(self.path), safetensors.safe_open(self.path, "pt") as file:
            if file.metadata()["fingerprint"] != self.fingerprint:
                raise SimtoolError(
                    f"{self.path} is from a run with other rows or options. Repeat that command, or drop --resume."
                )
            groups: dict[str, Weights] = {}
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.rpartition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
            network.load_state_dict(groups.pop("now"))
            best = groups.pop("best", {})
            moments = {int(group.removeprefix("adam/")): state for group, state in groups.items()}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
            return Position(**json.loads(file.metadata()["position"])), best
