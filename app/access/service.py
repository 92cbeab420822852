"""Telling who is calling."""

import hashlib
import secrets
import time
from uuid import UUID

from sqlalchemy import ColumnElement, select

from app.access import limits, tokens
from app.access.credentials import KEY_PREFIX, TOKEN_PREFIX, Caller, Role, hashed
from app.access.tables import api_keys
from app.db.gathering import Gathered
from app.errors import UnauthorizedError
from app.runtime import Runtime

__all__ = ["OPEN_FOR_SECONDS", "Access", "Caller", "Role"]

OPEN_FOR_SECONDS = 0.25
"""How long a process trusts that there is no key. Making the first key waits as long, so all have seen it."""

_ANYONE = Caller("admin", "admin", "open")
_NO_KEY = "Send a valid key as `Authorization: Bearer <key>`."


class Access:
    def __init__(self, runtime: Runtime) -> None:
        key = runtime.settings.api_key
        self._db = runtime.db
        self._admin_hash = hashed(key.get_secret_value()) if key else ""
        self._admin = Caller("admin", "admin", _id_of(self._admin_hash)) if key else None
        self._closed = bool(key)
        self._open_until = 0.0
        self._ask = Gathered(self._ask_for_all)

    async def is_open(self) -> bool:
        """Whether no key is set. A revoked key still counts, so that revoking never opens the service."""
        if self._closed or time.monotonic() < self._open_until:
            return not self._closed
        return await self._ask(None)

    async def _ask_for_all(self, callers: list[None]) -> list[bool]:
        asked = time.monotonic()
        async with self._db.read() as connection:
            if await connection.scalar(select(api_keys.c.id).limit(1)):
                self._closed = True
        self._open_until = asked + OPEN_FOR_SECONDS
        return [not self._closed] * len(callers)

    async def identify(self, secret: str | None) -> Caller:
        """Whose key this is. Where no key is set, nobody needs one. An interview's token is no key."""
        secret = secret or ""
        if self._admin and secrets.compare_digest(hashed(secret), self._admin_hash):
            return self._admin
        if await self.is_open():
            return _ANYONE
        if not secret.startswith(KEY_PREFIX):
            raise UnauthorizedError(_NO_KEY)
        return await self._stored(api_keys.c.secret_hash == hashed(secret))

    async def recheck(self, caller_id: str) -> Caller:
        """The caller that `identify` once gave this `id`, unless its key has been revoked or changed."""
        if self._admin and caller_id == self._admin.id:
            return self._admin
        if await self.is_open():
            return _ANYONE
        try:
            key_id = UUID(caller_id)
        except ValueError:
            raise UnauthorizedError(_NO_KEY) from None
        return await self._stored(api_keys.c.id == key_id)

    async def admit(self, secret: str | None) -> Caller:
        """Who sends an API request with this key or token. It counts towards their rate limit."""
        if secret and secret.startswith(TOKEN_PREFIX):
            async with self._db.read() as connection:
                caller = await tokens.holder(connection, secret)
        else:
            caller = await self.identify(secret)
        if caller.per_minute:
            await limits.count_request(self._db, UUID(caller.id), caller.per_minute)
        return caller

    async def _stored(self, which: ColumnElement[bool]) -> Caller:
        async with self._db.read() as connection:
            row = (await connection.execute(select(api_keys).where(which).filter_by(revoked_at=None))).first()
        if row is None:
            raise UnauthorizedError(_NO_KEY)
        return Caller(row.role, row.name, str(row.id), per_minute=row.per_minute)


def _id_of(admin_hash: str) -> str:
    """It changes with JUDGE_API_KEY. A person chose that key, so the hash is a slow one."""
    return "env-" + hashlib.pbkdf2_hmac("sha256", admin_hash.encode(), b"caller id", 50_000).hex()[:32]
