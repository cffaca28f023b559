"""The one thread limit, and the pool that obeys it."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from sentirule.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_POOL_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "POLARS_MAX_THREADS",
)
_worker = threading.local()


def thread_count() -> int:
    """Threads to use. OMP_NUM_THREADS is the limit that joblib, Spark and schedulers also set."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def free_threads() -> int:
    """Threads that `map_threads` would use here: one, inside another call of it."""
    return 1 if hasattr(_worker, "busy") else thread_count()


def set_threads(threads: int) -> None:
    """Limit this process's thread pools: ours, BLAS, Arrow and, unless it is in use, Polars."""
    from threadpoolctl import threadpool_limits

    if threads < 1:
        raise InputError(f"threads must be 1 or more, not {threads}.")
    os.environ.update(dict.fromkeys((*_POOL_VARIABLES, "ARROW_IO_THREADS"), str(threads)))
    threadpool_limits(threads)
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(threads)
        arrow.set_io_thread_count(threads)


def map_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `function` to each item on a pool made for this call, and keep the order.

    No pool outlives the call, so a fork is safe. A nested call runs on its caller's thread.
    """
    items = list(items)
    if len(items) < 2 or (threads := free_threads()) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "busy", True)) as pool:
        return list(pool.map(function, items))


def map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int = 1
) -> Iterator[Result]:
    """Like `map`, but other threads work a few items ahead of the caller.

    `items` is read on the calling thread, where Ctrl-C reaches it even if it blocks on a pipe.
    """
    items = iter(items)
    for item in items:
        # The first runs here, so that a short input starts no thread, and compiling can be stopped.
        yield function(item)
        if thread_count() > 1:
            break
    pending: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(workers := min(workers, thread_count()))
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > workers + 1:  # this bounds the memory
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
