"""Work through independent batches on a CPU's cores, each core taking whole batches.

Cores that share one batch wait for each other after every operation, and small operations run on
one core anyway.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

# More would queue for the interpreter's lock, and each holds a batch's activations.
MOST_STREAMS = 8


def count_streams(device: torch.device) -> int:
    """As many as divide torch's threads evenly."""
    threads = torch.get_num_threads() if device.type == "cpu" else 1
    return max(count for count in range(1, MOST_STREAMS + 1) if threads % count == 0)


def map_streams(
    function: Callable[[Item], Result], items: Iterable[Item], streams: int
) -> Iterator[Result]:
    """In order. `function` must be thread-safe, and set torch's modes: each thread has its own."""
    if streams == 1:
        yield from map(function, items)
        return
    threads = torch.get_num_threads()
    pool = ThreadPoolExecutor(streams, "stream", torch.set_num_threads, (threads // streams,))
    pending: deque[Future[Result]] = deque()
    torch.set_num_threads(1)  # Or loading a batch wakes threads that then spin on the cores.
    try:
        for item in items:  # `pool.map` would load every batch before the first is done.
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * streams:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
