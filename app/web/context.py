"""What a route can ask for."""

from typing import Annotated

from fastapi import Depends, Header, Query, Request

from app.runtime import Runtime

MAX_WAIT = 120


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


CurrentRuntime = Annotated[Runtime, Depends(_runtime)]
Wait = Annotated[float, Query(ge=0, le=MAX_WAIT, description="Seconds to wait for the result.")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="Send the same request with the same key again, and you get the first one's result.",
    ),
]
