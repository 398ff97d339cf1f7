"""Runs an export in ONNX Runtime."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from simtool.errors import SimtoolError
from simtool.features.base import Arrays, Features
from simtool.machine import Device, thread_count

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is imported

import onnxruntime
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, RuntimeException

_CUDA = "CUDAExecutionProvider"
_NO_GPU = (
    "--device cuda: ONNX Runtime cannot use a GPU here. Check that `nvidia-smi` finds one, and leave only the GPU "
    "wheel: pip uninstall -y onnxruntime onnxruntime-gpu && pip install 'onnxruntime-gpu[cuda,cudnn]'"
)


def open_session(content: bytes, device: Device) -> onnxruntime.InferenceSession:
    """One thread to a call: calls side by side are faster than a shared one, and their sums never vary."""
    onnxruntime.set_default_logger_severity(4)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    providers: list[str | tuple[str, dict[str, int]]] = ["CPUExecutionProvider"]
    offered = device != Device.cpu and _CUDA in onnxruntime.get_available_providers()
    if offered and (device == Device.cuda or b"QLinearConv" not in content):  # which only the CPU computes
        providers.insert(0, (_CUDA, {"use_tf32": 0}))
        onnxruntime.preload_dlls()
    try:  # its own fall-back would print to stdout
        session = onnxruntime.InferenceSession(content, options, providers, enable_fallback=False)
    except RuntimeError:
        if len(providers) == 1:
            raise
        session = open_session(content, Device.cpu)
    if device == Device.cuda and _CUDA not in session.get_providers():
        raise SimtoolError(_NO_GPU)
    return session


class OnnxBackend:
    def __init__(self, session: onnxruntime.InferenceSession, features: Features, threads: int | None) -> None:
        self._session = session
        self._threads = thread_count(threads)
        self.on_gpu = _CUDA in session.get_providers()
        self._inputs = [given.name for given in session.get_inputs()]  # without those that a setting left unused
        self._idle: Arrays = {}  # for the branch of the graph that a call does not ask for
        if features.TEXT_AXES:
            encoded, row = features.encode(["?"]), np.zeros(1, np.int64)
            self._idle = features.collate(encoded, row, row) | features.collate_texts(encoded, row)

    def feed(self, arrays: Arrays) -> Arrays:
        return {name: arrays[name] if name in arrays else self._idle[name] for name in self._inputs}

    def run(self, output: str, collate: Callable[[np.ndarray], Arrays], batches: list[np.ndarray]) -> np.ndarray:
        def run_batch(rows: np.ndarray) -> np.ndarray:
            try:
                return self._session.run([output], self.feed(collate(rows)))[0]
            except (Fail, RuntimeException) as error:
                if "Failed to allocate memory" in str(error) or "bad_alloc" in str(error):
                    raise MemoryError from error
                raise

        if min(self._threads, len(batches)) == 1:
            return np.concatenate(list(map(run_batch, batches)))
        with ThreadPoolExecutor(self._threads) as pool:
            return np.concatenate(list(pool.map(run_batch, batches)))
