"""What guards the service while no key is set."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access.service import Access
from app.db.engine import OUTAGES
from app.errors import ForbiddenError
from app.web.middleware import HttpMiddleware
from app.web.problems import refusal


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class LoopbackOnly(HttpMiddleware):
    """With no key, keeps out the web pages that a browser on this machine has open.

    A foreign `Host` is a DNS name rebound to this machine; a foreign `Origin` is a cross-site request.
    """

    def __init__(self, app: ASGIApp, origins: list[str]) -> None:
        super().__init__(app)
        self._origins = origins

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        error = self._objection(Headers(scope=scope))
        if error and await _may_be_open(scope["app"].state.runtime.of(Access)):
            await refusal(error)(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _objection(self, headers: Headers) -> ForbiddenError | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not is_loopback(_hostname(host)):
            return ForbiddenError(
                "While no key is set, the Host must be localhost or a loopback address.",
                code="foreign_host",
            )
        if origin is None or origin == f"http://{host}" or not {origin, "*"}.isdisjoint(self._origins):
            return None
        return ForbiddenError("This Origin is not in JUDGE_CORS_ORIGINS.", code="foreign_origin")


async def _may_be_open(access: Access) -> bool:
    try:
        return await access.is_open()
    except OUTAGES:
        return True


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
