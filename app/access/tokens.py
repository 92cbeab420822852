"""An interview's token: short-lived, and good for that interview alone."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.access.credentials import TOKEN_PREFIX, Caller, hashed, new_secret
from app.access.tables import interview_tokens
from app.db.base import now
from app.errors import UnauthorizedError

PER_MINUTE = 120


async def issue(connection: AsyncConnection, interview_id: UUID, seconds: int) -> tuple[str, datetime]:
    """A token and the time that it ends. It takes the place of the one before."""
    token, expires_at = new_secret(TOKEN_PREFIX), now() + timedelta(seconds=seconds)
    await connection.execute(delete(interview_tokens).filter_by(interview_id=interview_id))
    await connection.execute(
        insert(interview_tokens).values(
            interview_id=interview_id, secret_hash=hashed(token), expires_at=expires_at
        )
    )
    return token, expires_at


async def holder(connection: AsyncConnection, token: str) -> Caller:
    row = (await connection.execute(select(interview_tokens).filter_by(secret_hash=hashed(token)))).first()
    if row is None:
        raise UnauthorizedError("This is not the current token of any interview.")
    if row.expires_at <= now():
        raise UnauthorizedError("The interview's token has expired.", code="token_expired")
    return Caller("candidate", "candidate", str(row.interview_id), row.interview_id, PER_MINUTE)
