"""The admin key."""

import secrets
from typing import Annotated

from fastapi import Depends
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from app.errors import UnauthorizedError
from app.web.context import CurrentRuntime

_bearer = HTTPBearer(auto_error=False, description="Needed once `JUDGE_API_KEY` is set.")


async def require_key(
    runtime: CurrentRuntime, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    key = runtime.settings.api_key
    if key and not (
        sent and secrets.compare_digest(sent.credentials.encode(), key.get_secret_value().encode())
    ):
        raise UnauthorizedError("Send a valid key as `Authorization: Bearer <key>`.")
