"""Who is reviewing. A session lives in the database, so any process knows it, and it ends with its key."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, insert, select

from app.access.credentials import hashed
from app.access.service import Access, Caller
from app.db.base import now
from app.errors import ForbiddenError, UnauthorizedError
from app.review.tables import review_sessions
from app.runtime import Runtime

LIFETIME = timedelta(hours=12)
_UNNAMED = "reviewer"


@dataclass(frozen=True)
class Reviewer:
    rater: str
    key_name: str | None = None
    form_token: str = ""
    """Forms carry it. Only a page that was sent to the session's holder has it."""


class Sessions:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._access = runtime.db, runtime.of(Access)

    async def begin(self, key: str, rater: str) -> str:
        """The secret for the cookie."""
        caller, secret = _reviewing(await self._access.identify(key)), secrets.token_urlsafe(32)
        rater = rater or (_UNNAMED if await self._access.is_open() else caller.name)
        row = {"secret_hash": hashed(secret), "caller_id": caller.id, "rater": rater}
        async with self._db.write() as connection:
            await connection.execute(delete(review_sessions).where(review_sessions.c.expires_at < now()))
            await connection.execute(insert(review_sessions), row | {"expires_at": now() + LIFETIME})
        return secret

    async def reviewer(self, secret: str) -> Reviewer:
        query = select(review_sessions).filter_by(secret_hash=hashed(secret))
        async with self._db.read() as connection:
            row = (await connection.execute(query.where(review_sessions.c.expires_at > now()))).first()
        if row:
            caller = _reviewing(await self._access.recheck(row.caller_id))
            return Reviewer(row.rater, caller.name, hashed(f"form {secret}"))
        if await self._access.is_open():
            return Reviewer(_UNNAMED)
        raise UnauthorizedError("Sign in first.")

    async def end(self, secret: str) -> None:
        async with self._db.write() as connection:
            await connection.execute(delete(review_sessions).filter_by(secret_hash=hashed(secret)))


def _reviewing(caller: Caller) -> Caller:
    if caller.role not in {"admin", "reviewer"}:
        raise ForbiddenError(f"A `{caller.role}` key may not review.")
    return caller
