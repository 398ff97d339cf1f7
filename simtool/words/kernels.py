"""Compiled training loops, and threads that run them on shared arrays without locks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

Job = TypeVar("Job")
Result = TypeVar("Result")

# Sums may be reordered, which lets loops use SIMD; NaN keeps its meaning, so that divergence shows.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}


def kernel(function: Callable[..., Result]) -> Callable[..., Result]:
    """Compile on first use, and cache the code beside the source or else in the user's cache folder."""
    options: dict[str, Any] = _OPTIONS
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither can be written
        return numba.njit(function, **options)


@intrinsic
def _prefetch_line(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, number = context.get_value_type(numba.types.voidptr), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, into every level of the data cache.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), number(0), number(3), number(1)])

    return numba.types.void(numba.types.intp), generate


@kernel
def prefetch(matrix: np.ndarray, row: int) -> None:
    """Ask the processor for a row before it is needed. Training spends most of its time waiting for rows."""
    start = np.intp(matrix.ctypes.data) + row * matrix.strides[0]
    for address in range(start, start + matrix.strides[0], 64):
        _prefetch_line(address)  # type: ignore[call-arg]  # numba passes the first argument


def side_by_side(work: Callable[[Job], Result], jobs: Iterable[Job], threads: int) -> Iterator[Result]:
    """Like `Executor.map`, but it draws jobs only as threads come free, so they need not fit in memory."""
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > threads:
                yield running.popleft().result()
        for future in running:
            yield future.result()
