"""Each route says who may call it, with `dependencies=[allow(...)]`."""

from typing import Annotated, Any

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.access.service import Access, Caller, Role
from app.errors import ForbiddenError
from app.web.context import CurrentRuntime

_bearer = HTTPBearer(auto_error=False, description="Needed once `JUDGE_API_KEY` is set.")


async def _caller(
    runtime: CurrentRuntime, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller:
    return await runtime.of(Access).identify(sent.credentials if sent else None)


CurrentCaller = Annotated[Caller, Depends(_caller)]


def allow(*roles: Role) -> Any:
    """Let in these roles, and `admin`."""

    async def check(caller: CurrentCaller) -> None:
        if caller.role not in {"admin", *roles}:
            raise ForbiddenError(f"The role `{caller.role}` may not do this.")

    return Depends(check)
