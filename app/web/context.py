"""What a route can ask for."""

from collections.abc import Callable
from typing import Annotated, Any, Protocol, TypeVar
from uuid import UUID

from fastapi import Depends, Header, Query, Request, Response

from app.runtime import Runtime

MAX_WAIT = 120


class _HasStatus(Protocol):
    @property
    def id(self) -> UUID: ...

    @property
    def status(self) -> str: ...


Subject = TypeVar("Subject", bound=_HasStatus)


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


CurrentRuntime = Annotated[Runtime, Depends(_runtime)]


def provided(service: Callable[[Runtime], object]) -> Any:
    """For `Annotated[Service, provided(Service)]`."""

    async def provide(request: Request) -> object:
        return (await _runtime(request)).of(service)

    return Depends(provide)


def located(subject: Subject, collection: str, response: Response) -> Subject:
    """Say where a subject is, and answer 202 while it is pending."""
    response.headers["Location"] = f"/v1/{collection}/{subject.id}"
    if subject.status == "pending":
        response.status_code = 202
    return subject


Wait = Annotated[float, Query(ge=0, le=MAX_WAIT, description="Seconds to wait for the result.")]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        pattern="^[ -~]+$",
        description="Printable ASCII. The same request with the same key gets the first one's result.",
    ),
]
