"""One function over many texts, on several cores once there is enough to share."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from multiprocessing.pool import Pool

from simtool.machine import thread_count

_WORTH_SHARING = 100_000  # characters in a batch
_PARTS_A_WORKER = 4

_convert: Callable[[str], str]  # set in each worker


def _start_worker(convert: Callable[[str], str]) -> None:
    global _convert
    _convert = convert
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C


def _convert_in_worker(text: str) -> str:
    return _convert(text)


@contextmanager
def shared_work(convert: Callable[[str], str], threads: int | None) -> Iterator[Callable[[Sequence[str]], list[str]]]:
    """Yield a function that converts a batch in order. Workers are forked, so they share the loaded dictionaries."""
    workers = thread_count(threads) if "fork" in multiprocessing.get_all_start_methods() else 1
    with ExitStack() as stack:

        @cache
        def pool() -> Pool:
            return stack.enter_context(multiprocessing.get_context("fork").Pool(workers, _start_worker, (convert,)))

        def convert_all(texts: Sequence[str]) -> list[str]:
            if workers == 1 or sum(map(len, texts)) < _WORTH_SHARING:
                return list(map(convert, texts))
            first = convert(texts[0])  # loads the dictionaries before the fork
            return [first, *pool().map(_convert_in_worker, texts[1:], len(texts) // (workers * _PARTS_A_WORKER) + 1)]

        yield convert_all
