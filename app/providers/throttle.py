"""Who may send to a provider, and when."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass


@dataclass
class Ticket:
    """One request's share of the window. Set `tokens` once the real count is known."""

    at: float
    tokens: int


class Throttle:
    """Caps calls in flight, and requests and tokens in any window. Background calls get half of each."""

    def __init__(
        self, concurrency: int, requests: int | None, tokens: int | None, window: float = 60
    ) -> None:
        self._slots = asyncio.Semaphore(concurrency)
        self._background_slots = asyncio.Semaphore(max(1, concurrency // 2))
        self._lines = {False: asyncio.Lock(), True: asyncio.Lock()}
        self._requests, self._tokens, self._window = requests, tokens, window
        self._sent: deque[Ticket] = deque()
        self._paused_until = 0.0

    def pause(self, seconds: float) -> None:
        """Hold back every call that has not been sent yet."""
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self, tokens: int, *, background: bool = False) -> AsyncIterator[Ticket]:
        async with AsyncExitStack() as held:
            if background:
                await held.enter_async_context(self._background_slots)
            await held.enter_async_context(self._slots)
            async with self._lines[background]:
                while (delay := self._delay(tokens, 0.5 if background else 1)) > 0:
                    # Look again each second: a finished call may have used less than it reserved.
                    await asyncio.sleep(min(delay, 1))
            ticket = Ticket(time.monotonic(), tokens)
            if self._requests or self._tokens:
                self._sent.append(ticket)
            yield ticket

    def _delay(self, tokens: int, share: float) -> float:
        now = time.monotonic()
        while self._sent and self._sent[0].at + self._window <= now:
            self._sent.popleft()
        full = (self._requests and len(self._sent) + 1 > self._requests * share) or (
            self._tokens and sum(ticket.tokens for ticket in self._sent) + tokens > self._tokens * share
        )
        # A call that is larger than the whole allowance goes once the window is empty.
        frees_at = self._sent[0].at + self._window if full and self._sent else now
        return max(self._paused_until, frees_at) - now
