"""What a provider's error means: its code, whether to try again, and when."""

import math
import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from app.errors import JudgeError
from app.providers.profiles import FILTERED, NO_BALANCE, THROTTLED, TOO_LONG, Profile

REJECTED = "provider_rejected"
UNAVAILABLE = "provider_unavailable"
_AUTH = "provider_auth"

_SAYS = {
    _AUTH: "The provider did not accept the API key",
    NO_BALANCE: "The account's balance or quota is used up",
    FILTERED: "The provider's content filter blocked the call",
    THROTTLED: "The provider is limiting our rate",
    TOO_LONG: "The prompt is longer than the model's context",
    REJECTED: "The provider refused the request",
    UNAVAILABLE: "The provider is not available",
}
# Causes that some providers name only in their message, under a status that means something else.
_IN_WORDS = {
    NO_BALANCE: re.compile(
        r"insufficient.{0,20}balance|balance is too low|余额不足|free allocated quota|PerDay", re.IGNORECASE
    ),
    TOO_LONG: re.compile(r"physical batch size|prompt is too long|maximum context length", re.IGNORECASE),
}
_QUOTED = 500


class ProviderError(JudgeError):
    """A try that failed. `wait` is how long the provider asked us to stay away."""

    def __init__(self, code: str, message: str, *, retryable: bool, wait: float | None = None) -> None:
        super().__init__(code, message, retryable=retryable)
        self.wait = wait


class RefusalError(ProviderError):
    """The request itself was turned down. `complaint` may name a parameter to do without."""

    def __init__(self, code: str, message: str, complaint: str) -> None:
        super().__init__(code, message, retryable=False)
        self.complaint = complaint


class UnusableReplyError(ProviderError):
    """A reply came, but no verdict can be read from it."""

    def __init__(self, fault: str, code: str = "invalid_reply") -> None:
        super().__init__(code, f"The model's reply could not be used: {fault}.", retryable=True)
        self.fault = fault


def error_in(body: Any) -> dict[str, Any] | None:
    """The error that a body holds, in any of the places where providers put one."""
    match body:
        case [first, *_]:
            return error_in(first) if isinstance(first, dict) else None
        case {"error": dict(error)} | {"choices": [{"error": dict(error)}, *_]} if error:
            return error
        case {"error": str(message)} if message:
            return {"message": message}
    return None


def classify(profile: Profile, status: int, headers: httpx.Headers, body: Any, text: str) -> ProviderError:
    error = error_in(body) or (body if isinstance(body, dict) else {})
    if status < 300:
        # An error inside a 200 carries its status as its code.
        inner = error.get("code")
        status = inner if isinstance(inner, int) and 400 <= inner < 600 else 502
    words = str(error.get("message") or text)
    wait = retry_after(headers)
    code = _named(profile, error, text) or _by_status(status, wait)
    message = f"{_SAYS[code]} (HTTP {status}): {words[:_QUOTED].strip()}"
    if code in {REJECTED, TOO_LONG} and status in {400, 404, 422, 501}:
        return RefusalError(code, message, f"{error.get('param') or ''} {words}")
    retryable = {"true": True, "false": False}.get(
        headers.get("x-should-retry", ""), code in {THROTTLED, UNAVAILABLE}
    )
    return ProviderError(code, message, retryable=retryable, wait=wait)


def _named(profile: Profile, error: dict[str, Any], text: str) -> str | None:
    for code, pattern in _IN_WORDS.items():
        if pattern.search(text):
            return code
    details = error.get("details")
    names = (
        details.get("error_code") if isinstance(details, dict) else None,
        error.get("code"),
        error.get("type"),
    )
    return next((profile.errors[str(name)] for name in names if str(name) in profile.errors), None)


def _by_status(status: int, wait: float | None) -> str:
    if status == 402:
        # With a time to come back, it is a budget for calls in flight and not an empty balance.
        return NO_BALANCE if wait is None else THROTTLED
    if status == 429:
        return THROTTLED
    if status == 401:
        return _AUTH
    return UNAVAILABLE if status in {408, 409} or (status >= 500 and status != 501) else REJECTED


def retry_after(headers: httpx.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    try:
        then = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, (then.replace(tzinfo=then.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
