"""Work on a question is done once, however many answers to it arrive together."""

import asyncio
import hashlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from app.errors import JudgeError

Work = TypeVar("Work", bound=BaseModel)
_KEPT_IN_MEMORY = 512


def digest(*parts: object) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()


class Shelf(Protocol):
    """Where finished work outlives the process."""

    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> str:
        """Keep the value unless the key has one, and return what the key has now."""


class Once:
    def __init__(self, shelf: Shelf | None = None) -> None:
        self._shelf = shelf
        self._done: OrderedDict[str, str] = OrderedDict()
        self._running: dict[str, asyncio.Future[JudgeError | None]] = {}

    async def peek(self, key: str, kind: type[Work]) -> Work | None:
        """The work if it has been done."""
        value = self._done.get(key) or (await self._shelf.get(key) if self._shelf else None)
        return None if value is None else kind.model_validate_json(self._remember(key, value))

    async def get(self, key: str, kind: type[Work], do: Callable[[], Awaitable[Work]]) -> Work:
        """The work, done now if need be. Those who wait share a failure, but it is not kept."""
        while running := self._running.get(key):
            if failure := await asyncio.shield(running):
                raise JudgeError(failure.code, str(failure), retryable=failure.retryable)
        self._running[key] = running = asyncio.get_running_loop().create_future()
        failure = None
        try:
            if done := await self.peek(key, kind):
                return done
            value = (await do()).model_dump_json()
            if self._shelf:
                # If another process got there first, its work stands, so that all answers meet one rubric.
                value = await self._shelf.put(key, value)
            return kind.model_validate_json(self._remember(key, value))
        except JudgeError as error:
            failure = error
            raise
        finally:
            del self._running[key]
            running.set_result(failure)

    def _remember(self, key: str, value: str) -> str:
        self._done[key] = value
        self._done.move_to_end(key)
        if len(self._done) > _KEPT_IN_MEMORY:
            self._done.popitem(last=False)
        return value
