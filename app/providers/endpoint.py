"""One model's HTTP endpoint: a deadline and a record for each try, and bounded retries."""

import asyncio
import random
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from pydantic_core import from_json, to_json

from app.errors import JudgeError
from app.providers.failures import ProviderError, UnusableReplyError, classify, error_in
from app.providers.profiles import THROTTLED
from app.providers.spec import ModelSpec
from app.providers.throttle import Throttle, Traffic
from app.providers.trail import Call, Trail

T = TypeVar("T")

# No read timeout: a provider that trickles blank lines would never trip it.
_TIMEOUTS = {"timeout": httpx.Timeout(None, connect=10).as_dict()}
_LONGEST_WAIT = 120
_LARGEST_REPLY = 16 * 2**20
_SHORTEST_SECRET = 8  # Keys such as `x`, for servers that check none, would be found in any reply.
_tls = cache(httpx.create_ssl_context)


class Endpoint:
    def __init__(self, spec: ModelSpec, path: str, traffic: Traffic) -> None:
        self._spec = spec
        self._url = spec.url(path)
        self._key = spec.api_key.get_secret_value() if spec.api_key else ""
        self._throttle = Throttle(spec, traffic)
        headers = {"Content-Type": "application/json", "User-Agent": "answer-judge", **spec.profile.headers}
        if self._key:
            scheme = "Bearer " if spec.profile.key_header == "Authorization" else ""
            headers[spec.profile.key_header] = scheme + self._key
        self._headers = httpx.Headers(headers)
        # No client is put around it: its cookies, redirects and hooks are unwanted, and cost a tenth of a call.
        self._transport = _transport(self._url)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def retrying(self, attempt: Callable[[], Awaitable[T]]) -> T:
        for tried in range(self._spec.retries):
            try:
                return await attempt()
            except ProviderError as error:
                if not _worth_retrying(error):
                    raise
                wait = 0 if isinstance(error, UnusableReplyError) else error.wait
            await asyncio.sleep(_backoff(tried) if wait is None else wait)
        return await attempt()

    @asynccontextmanager
    async def exchange(
        self, body: dict[str, Any], call: Call, trail: Trail, tokens: int
    ) -> AsyncIterator[Any]:
        """Send one request and yield the reply's JSON. A `JudgeError` from the block is noted on the call."""
        async with self._throttle.turn(tokens, background=trail.background) as settle:
            trail.begin(call)
            started = time.perf_counter()
            try:
                yield await self._post(body, call)
            except JudgeError as error:
                call.error_code, call.error_message = error.code, str(error)
                raise
            finally:
                call.duration_ms = round((time.perf_counter() - started) * 1000, 1)
                if settle and call.input_tokens is not None:
                    await settle(call.input_tokens + (call.output_tokens or 0))

    async def _post(self, body: dict[str, Any], call: Call) -> Any:
        response, text = await self._receive(body, call)
        parsed = None
        with suppress(ValueError):
            parsed = from_json(text)
        if not response.is_success or error_in(parsed):
            error = classify(self._spec.profile, response.status_code, response.headers, parsed, text)
            if error.code == THROTTLED and _worth_retrying(error):
                await self._throttle.pause(1 if error.wait is None else error.wait)
            raise error
        if parsed is None:
            raise UnusableReplyError("the body is not JSON")
        return parsed

    async def _receive(self, body: dict[str, Any], call: Call) -> tuple[httpx.Response, str]:
        received = bytearray()
        request = httpx.Request(
            "POST", self._url, headers=self._headers, content=to_json(body), extensions=_TIMEOUTS
        )
        try:
            async with (
                asyncio.timeout(self._spec.timeout),
                aclosing(await self._transport.handle_async_request(request)) as response,
            ):
                call.http_status = response.status_code
                async for chunk in response.aiter_bytes():
                    received += chunk
                    if len(received) > _LARGEST_REPLY:
                        raise UnusableReplyError(f"it is larger than {_LARGEST_REPLY // 2**20} MiB")
        except TimeoutError:
            message = f"The provider did not finish its reply within {self._spec.timeout:g} seconds."
            raise ProviderError("provider_timeout", message, retryable=True) from None
        except (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            message = (
                f"The connection to the provider failed: {self._scrub(str(error)) or type(error).__name__}"
            )
            raise ProviderError("provider_unreachable", message, retryable=True) from None
        call.reply = self._scrub(received.decode(errors="replace"))
        return response, call.reply

    def _scrub(self, text: str) -> str:
        """Providers quote a wrong key back, and what they send is stored."""
        text = text.encode(errors="replace").decode()
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _transport(url: httpx.URL) -> httpx.AsyncBaseTransport:
    # httpx reads the proxy variables only for its own transport, whose pool is slow with many calls in flight.
    proxy = None if urllib.request.proxy_bypass(url.host) else urllib.request.getproxies().get(url.scheme)
    return AiohttpTransport(_tls(), limits=httpx.Limits(), proxy=httpx.Proxy(proxy) if proxy else None)


def _worth_retrying(error: ProviderError) -> bool:
    return error.retryable and (error.wait or 0) <= _LONGEST_WAIT


def _backoff(tried: int) -> float:
    return min(8, 0.5 * 2.0**tried) + random.uniform(0, 0.25)
