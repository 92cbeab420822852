"""Each route says who may call it, with `dependencies=[allow(...)]`."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.access.credentials import Caller, Role
from app.access.service import Access
from app.errors import ForbiddenError
from app.web.context import CurrentRuntime

_bearer = HTTPBearer(auto_error=False, description="A key, once any is set; or an interview's token.")


async def _caller(
    runtime: CurrentRuntime, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> Caller:
    return await runtime.of(Access).admit(sent.credentials if sent else None)


CurrentCaller = Annotated[Caller, Depends(_caller)]


@dataclass(frozen=True)
class Rule:
    roles: frozenset[Role]

    async def __call__(self, caller: CurrentCaller, request: Request) -> None:
        if caller.role not in self.roles:
            raise ForbiddenError(f"The role `{caller.role}` may not do this.")
        if caller.interview_id and request.path_params.get("id", "").lower() != str(caller.interview_id):
            raise ForbiddenError("This token is for another interview.")


def allow(*roles: Role) -> Any:
    """Let in these roles, and `admin`. A `candidate` gets in only where `{id}` is their own interview's."""
    return Depends(Rule(frozenset({"admin", *roles})))
