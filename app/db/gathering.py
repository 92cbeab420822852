"""Small pieces of database work that arrive together go to the database together.

A transaction costs about the same for one answer as for ten. Nothing waits for company: a piece that finds
the line empty goes at once, and those that come meanwhile go next, as one.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from typing import Generic, TypeVar

from app.db.engine import OUTAGES

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST = 10
"""In a larger group the first answers wait for the last, at every step, and a crowd then moves as one."""


class Gathered(Generic[Item, Result]):
    def __init__(self, run: Callable[[list[Item]], Awaitable[Sequence[Result]]]) -> None:
        """`run` gives one result for each item, in order, or does nothing and raises."""
        self._run = run
        self._waiting: dict[asyncio.Future[Result], Item] = {}
        self._task: asyncio.Task[None] | None = None

    async def __call__(self, item: Item) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting[future] = item
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain(), context=Context())
        return await future

    async def _drain(self) -> None:
        while self._waiting:
            await self._settle({future: self._waiting.pop(future) for future in list(self._waiting)[:_MOST]})

    async def _settle(self, group: dict[asyncio.Future[Result], Item]) -> None:
        group = {future: item for future, item in group.items() if not future.done()}
        try:
            results = await self._run(list(group.values())) if group else ()
        except Exception as error:
            alone = len(group) > 1 and not isinstance(error, OUTAGES)
            for future, item in group.items():
                if alone:  # One item's fault, such as a key that is taken, must not fail the others.
                    await self._settle({future: item})
                elif not future.done():
                    future.set_exception(error)
        else:
            for future, result in zip(group, results, strict=True):
                if not future.done():
                    future.set_result(result)
