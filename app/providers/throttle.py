"""Who may send to a provider, and when."""

import asyncio
import hashlib
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass

from app.providers.spec import ModelSpec

WINDOW = 61.0  # A minute, and a second for requests that are on their way.

Settle = Callable[[int], Awaitable[None]]
"""Corrects a request's reserved tokens to those that it used."""


@dataclass(frozen=True)
class Allowance:
    """What may be sent to one model in any window."""

    account: str
    requests: float | None
    tokens: float | None

    def has_room(self, requests: int, tokens: int, more_tokens: int) -> bool:
        """A call that is larger than the whole allowance goes once the window is empty."""
        too_many = self.requests is not None and requests + 1 > self.requests
        too_large = self.tokens is not None and tokens + more_tokens > self.tokens
        return not requests or not (too_many or too_large)


@dataclass
class _Sent:
    at: float
    tokens: int


class Traffic:
    """What has been sent lately, and which providers asked for a pause. This one knows only its own process."""

    def __init__(self, window: float = WINDOW) -> None:
        self.window = window
        self._sent: defaultdict[str, deque[_Sent]] = defaultdict(deque)
        self._paused_until: dict[str, float] = {}

    async def pause(self, provider: str, seconds: float) -> None:
        self._paused_until[provider] = time.monotonic() + max(seconds, self.pause_left(provider))

    def pause_left(self, provider: str) -> float:
        return self._paused_until.get(provider, 0) - time.monotonic()

    async def take(self, allowance: Allowance, tokens: int) -> Settle | None:
        """Reserve one request with so many tokens, or None if the window is full."""
        sent, now = self._sent[allowance.account], time.monotonic()
        while sent and sent[0].at + self.window <= now:
            sent.popleft()
        if not allowance.has_room(len(sent), sum(each.tokens for each in sent), tokens):
            return None
        sent.append(mine := _Sent(now, tokens))

        async def settle(used: int) -> None:
            mine.tokens = used

        return settle


class Throttle:
    """Caps one model's calls in flight, requests and tokens. Background calls get half of each."""

    def __init__(self, spec: ModelSpec, traffic: Traffic) -> None:
        self._traffic = traffic
        self._provider = _name(spec.url("").netloc.decode())
        self._slots = asyncio.Semaphore(spec.concurrency)
        self._background_slots = asyncio.Semaphore(max(1, spec.concurrency // 2))
        self._lines = {False: asyncio.Lock(), True: asyncio.Lock()}
        account, requests, tokens = (
            _name(self._provider + spec.model),
            spec.requests_per_minute,
            spec.tokens_per_minute,
        )
        self._allowances = {
            background: Allowance(account, requests and requests * share, tokens and tokens * share)
            for background, share in ((False, 1), (True, 0.5))
            if requests or tokens
        }

    async def pause(self, seconds: float) -> None:
        """Hold back every call to this provider that has not been sent yet, whatever its model."""
        await self._traffic.pause(self._provider, seconds)

    @asynccontextmanager
    async def turn(self, tokens: int, *, background: bool = False) -> AsyncIterator[Settle | None]:
        async with self._background_slots if background else nullcontext(), self._slots:
            async with self._lines[background]:
                settle = await self._clearance(self._allowances.get(background), tokens)
            yield settle

    async def _clearance(self, allowance: Allowance | None, tokens: int) -> Settle | None:
        while True:
            if (pause := self._traffic.pause_left(self._provider)) > 0:
                await asyncio.sleep(pause)
            elif allowance is None:
                return None
            elif settle := await self._traffic.take(allowance, tokens):
                return settle
            else:
                await asyncio.sleep(self._traffic.window / 240)


def _name(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
