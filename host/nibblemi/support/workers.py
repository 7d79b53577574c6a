"""Threads for work that releases the GIL, handed out in parts short enough for Ctrl-C to be heard."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import ceil, inf
from time import perf_counter
from typing import Self, TypeVar

from . import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# Values in one call into C, and the fewest that pay for starting a thread.
PART = 1 << 22
WORTH_A_THREAD = 1 << 20
SHORTEST_SHARED_ROUND = 2e-4  # seconds


class Workers:
    """Up to `n_jobs` threads, as scikit-learn counts them, for a job of `size` values."""

    def __init__(self, n_jobs: int | None = None, size: int = 0) -> None:
        wanted = n_jobs or 1
        if wanted < 0:
            wanted += 1 + (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
        self.count = max(1, min(wanted, size // WORTH_A_THREAD))
        self._pool = ThreadPoolExecutor(self.count - 1) if self.count > 1 else None
        self._last_round = inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Item], Result], items: Sequence[Item], description: str = "") -> list[Result]:
        """Shows progress if there is a `description`. The caller works too, so busy cores slow nothing down."""
        if not description or len(items) <= self.count:
            return self._share(work, items, None) if self._pool else list(map(work, items))
        with progress.task(description, len(items)) as advance:
            return self._share(work, items, advance)

    def _share(
        self, work: Callable[[Item], Result], items: Sequence[Item], advance: progress.Advance | None
    ) -> list[Result]:
        waiting = deque(enumerate(items))
        results: dict[int, Result] = {}

        def drain(advance: progress.Advance | None) -> None:
            shown = 0
            while True:
                try:
                    at, item = waiting.popleft()
                except IndexError:
                    return
                results[at] = work(item)
                if advance:
                    done = len(results)
                    advance(done - shown)
                    shown = done

        futures = [self._pool.submit(drain, None) for _ in range(1, min(self.count, len(items))) if self._pool]
        try:
            drain(advance)
        finally:
            waiting.clear()
        for future in futures:
            if not future.cancel():
                future.result()
        return [results[at] for at in range(len(items))]

    @contextmanager
    def round(self) -> Iterator["Workers"]:
        """For one of many like rounds: these workers, or none if the last round was over before a thread could wake."""
        started, crew = perf_counter(), self if self._last_round > SHORTEST_SHARED_ROUND else ALONE
        yield crew
        self._last_round = (perf_counter() - started) * crew.count**0.5  # roughly what it would have taken alone

    def parts(self, length: int, values_each: int, part: int = PART, unit: int = 1) -> list[slice]:
        """Splits `length` rows or columns evenly at multiples of `unit`, into a multiple of the thread count where it
        can."""
        if self.count == 1 and 0 < length * values_each <= part:
            return [slice(0, length)]
        count = ceil(length / max(1, part // max(1, values_each)))
        count = max(1, ceil(count / self.count)) * self.count
        step = max(1, ceil(length / count / unit)) * unit
        return [slice(first, min(first + step, length)) for first in range(0, length, step)]


ALONE = Workers()
