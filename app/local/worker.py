"""Loading a model once and running it off the event loop."""

import asyncio
import ctypes
import os
import platform
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Generic, TypeVar

from app.errors import JudgeError, SetupError

Item = TypeVar("Item")
Result = TypeVar("Result")
Model = Callable[[Sequence[Item]], Sequence[Result]]

_BATCH = 192
"""About how many tokens are run before another request has its turn."""
_MOST_THREADS = 8


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _keep_to_one_core() -> None:
    # Batches run side by side. Threads that share one batch would wait for each other on a busy machine.
    import torch

    torch.set_num_threads(1)


def _return_freed_memory() -> None:
    """Loading frees some 700 MiB of unquantised weights and parsed vocabulary, which glibc would keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class Worker(Generic[Item, Result]):
    """One model and a thread for each core.

    A request queues one batch for each thread at a time, so a long one cannot hold up the rest.
    """

    def __init__(
        self, name: str, build: Callable[[str], Model[Item, Result]], size: Callable[[Item], float]
    ) -> None:
        if not all(map(find_spec, ("torch", "transformers", "snowballstemmer"))):
            raise SetupError(
                "Local models need the `local` extra. In the project's folder, run: pip install '.[local]'"
            )
        self.name = name
        self._build = build
        self._size = size
        self._model: Model[Item, Result] | None = None
        self._loading: asyncio.Future[None] | None = None
        self._lanes = min(_cores(), _MOST_THREADS)
        self._threads = ThreadPoolExecutor(self._lanes, "local-model", _keep_to_one_core)

    @property
    def ready(self) -> bool:
        return self._model is not None

    async def load(self) -> None:
        """Those who wait share a failure, but the next call tries again."""
        if self.ready:
            return
        if self._loading is None or self._loading.done():
            self._loading = asyncio.get_running_loop().run_in_executor(self._threads, self._load)
        await asyncio.shield(self._loading)

    def _load(self) -> None:
        try:
            self._model = self._build(self.name)
        except Exception as error:
            message = f"The model {self.name} could not be loaded: {error}"
            raise JudgeError("model_unavailable", message, retryable=True) from error
        _return_freed_memory()

    async def run(self, items: Sequence[Item]) -> list[Result]:
        """The model's result for each item, in order."""
        await self.load()
        model, loop = self._model, asyncio.get_running_loop()
        assert model is not None
        results: dict[Item, Result] = {}
        waiting = iter(await asyncio.to_thread(self._batches, items))

        async def lane() -> None:
            for batch in waiting:
                done = await loop.run_in_executor(self._threads, model, batch)
                results.update(zip(batch, done, strict=True))

        await asyncio.gather(*(lane() for _ in range(self._lanes)))
        return [results[item] for item in items]

    def _batches(self, items: Sequence[Item]) -> list[list[Item]]:
        """Each distinct item once, with others of its size, the largest first."""
        sizes = {item: self._size(item) for item in items}
        batches: list[list[Item]] = []
        for item in sorted(sizes, key=sizes.__getitem__, reverse=True):
            if not batches or (len(batches[-1]) + 1) * sizes[batches[-1][0]] > _BATCH:
                batches.append([])
            batches[-1].append(item)
        return batches

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
