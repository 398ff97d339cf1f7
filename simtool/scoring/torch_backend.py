"""Runs a network in torch: for model folders, and during training."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from simtool.errors import SimtoolError
from simtool.features.base import Arrays
from simtool.machine import Device, thread_count
from simtool.networks.base import Network, VectorNetwork

# cuDNN's attention would compile a plan for every shape of batch.
PLAIN_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def choose_device(device: Device, threads: int | None) -> torch.device:
    torch.set_num_threads(thread_count(threads))
    if device == Device.cpu:
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    if device == Device.cuda:
        raise SimtoolError(
            "--device cuda: torch cannot use a GPU here. Check that `nvidia-smi` finds one, and install a CUDA build "
            "of torch: pip install --force-reinstall torch. Or use --device cpu."
        )
    return torch.device("cpu")


def to_device(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """A copy to a GPU goes through pinned memory, so that the host does not wait for it."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def tensors(arrays: Arrays, device: torch.device) -> dict[str, torch.Tensor]:
    """Inputs named host_… stay on the CPU: they steer loops and packing."""
    return {
        name: torch.from_numpy(array) if name.startswith("host_") else to_device(array, device)
        for name, array in arrays.items()
    }


class TorchBackend:
    def __init__(self, network: Network, device: torch.device, *, mixed_precision: bool = False) -> None:
        self.network = network
        self._device = device
        self.on_gpu = device.type == "cuda"
        self._mixed = mixed_precision and self.on_gpu

    def run(self, output: str, collate: Callable[[np.ndarray], Arrays], batches: list[np.ndarray]) -> np.ndarray:
        network = self.network.eval()
        function = network.embed if output == "vectors" and isinstance(network, VectorNetwork) else network
        with (
            torch.no_grad(),
            torch.autocast(self._device.type, torch.float16, enabled=self._mixed),
            torch.backends.cudnn.flags(enabled=True, allow_tf32=False),
            sdpa_kernel(PLAIN_ATTENTION),
        ):
            results = [function(**tensors(collate(rows), self._device)).float() for rows in batches]
        return torch.cat(results).cpu().numpy()
