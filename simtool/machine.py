"""The hardware that a run may use."""

import os
from enum import StrEnum


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


def thread_count(threads: int | None) -> int:
    """The threads asked for, or else one for each core that this process may run on."""
    if threads:
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fast_in_bf16(device: str) -> bool:
    import torch

    if device == Device.cuda:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
