"""Making, listing and revoking keys."""

import asyncio
from datetime import datetime
from typing import Annotated
from uuid import uuid4

from pydantic import AfterValidator, BaseModel, Field
from sqlalchemy import func, insert, select, update
from sqlalchemy.exc import IntegrityError

from app.access.credentials import KEY_PREFIX, KeyRole, hashed, new_secret
from app.access.service import OPEN_FOR_SECONDS
from app.access.tables import api_keys
from app.db.base import now
from app.db.engine import Database
from app.errors import ConflictError, NotFoundError
from app.web.fields import Name, not_blank

DEFAULT_PER_MINUTE = 600


class NewKey(BaseModel):
    name: Annotated[Name, AfterValidator(not_blank)]
    role: KeyRole
    per_minute: int | None = Field(DEFAULT_PER_MINUTE, ge=1, le=10**9)


class Key(NewKey):
    created_at: datetime
    revoked_at: datetime | None


async def create(db: Database, key: NewKey) -> str:
    """The new key's secret. Only its hash is kept."""
    secret = new_secret(KEY_PREFIX)
    row = {**key.model_dump(), "id": uuid4(), "secret_hash": hashed(secret), "created_at": now()}
    try:
        async with db.write() as connection:
            first = not await connection.scalar(select(api_keys.c.id).limit(1))
            await connection.execute(insert(api_keys), row)
    except IntegrityError:
        raise ConflictError(f"A key named {key.name!r} exists or has existed. Choose another name.") from None
    if first:
        await asyncio.sleep(OPEN_FOR_SECONDS)
    return secret


async def listed(db: Database) -> list[Key]:
    async with db.read() as connection:
        rows = await connection.execute(select(api_keys).order_by(api_keys.c.created_at))
    return [Key.model_validate(dict(row)) for row in rows.mappings()]


async def revoke(db: Database, name: str) -> None:
    await _change(db, name, revoked_at=func.coalesce(api_keys.c.revoked_at, now()))


async def set_limit(db: Database, name: str, per_minute: int | None) -> None:
    await _change(db, name, per_minute=per_minute)


async def _change(db: Database, name: str, **values: object) -> None:
    async with db.write() as connection:
        changed = await connection.execute(update(api_keys).filter_by(name=name).values(values))
    if not changed.rowcount:
        raise NotFoundError(f"No key is named {name!r}. `answer-judge keys list` shows them.")
