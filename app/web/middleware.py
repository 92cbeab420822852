"""What happens around every request."""

import time
from http import HTTPMethod
from uuid import uuid4

import structlog
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs
from app.errors import TooLargeError
from app.web.problems import problem, refusal

MAX_BODY = 2**20
MAX_UPLOAD = 20 * 2**20
_FORM_OVERHEAD = 2**16


class HttpMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self.handle if scope["type"] == "http" else self.app)(scope, receive, send)

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        raise NotImplementedError


class RequestLog(HttpMiddleware):
    """Gives each request an id and a log line, and turns a crash into a problem document."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        request_id, started, status = uuid4().hex, time.perf_counter(), 0

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        with structlog.contextvars.bound_contextvars(request_id=request_id):
            try:
                await self.app(scope, receive, noting)
            except Exception as error:
                logs.crash("request_crashed", error)
                if not status:
                    await problem(500, "internal_error", "The service failed; see its log.")(
                        scope, receive, noting
                    )
            _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # The route's template, since a real path or query may name a candidate. It lacks its router's prefix.
    route = getattr(scope.get("route"), "path", None)
    if route and scope["path"].startswith("/v1/"):
        route = "/v1" + route.removeprefix("/v1")
    logs.log.info("request", method=scope["method"], route=route, status=status, ms=round(seconds * 1000, 1))
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    scope["app"].state.runtime.metrics.requests.labels(method, route or "none", status).observe(seconds)


class BodyLimit(HttpMiddleware):
    """Refuses a large body by its declared length, or else as soon as that much has come."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        limit, slack = (MAX_UPLOAD, _FORM_OVERHEAD) if upload else (MAX_BODY, 0)
        error = TooLargeError(f"The body is larger than the limit of {limit // 2**20} MiB ({limit} bytes).")
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit + slack:
                raise error
            return message

        declared = int(headers.get("content-length", 0))
        await (refusal(error) if declared > limit + slack else self.app)(scope, counting, send)
