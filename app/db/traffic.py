"""Providers' rate limits and pauses, as all the processes on one Postgres share them. Times are the database's."""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID, uuid4

from sqlalchemy import BigInteger, Column, DateTime, Index, String, Uuid, delete, func, insert, select, update
from sqlalchemy.dialects import postgresql

from app.db.base import Moment, bookkeeping
from app.db.engine import OUTAGES, Database, through_outages
from app.providers.throttle import WINDOW, Allowance, Settle, Traffic

turns = bookkeeping(
    "provider_turns",
    Column("id", Uuid, primary_key=True),
    Column("account", String(32), nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("at", Moment, nullable=False),
    Index("ix_provider_turns_account", "account", "at"),
)

pauses = bookkeeping(
    "provider_pauses",
    Column("provider", String(32), primary_key=True),
    Column("until", Moment, nullable=False),
)

_NOW = func.clock_timestamp(type_=DateTime(timezone=True))


class SharedTraffic(Traffic):
    def __init__(self, db: Database, window: float = WINDOW) -> None:
        super().__init__(window)
        self._db = db

    async def pause(self, provider: str, seconds: float) -> None:
        await super().pause(provider, seconds)
        add = postgresql.insert(pauses).values(provider=provider, until=_NOW + timedelta(seconds=seconds))
        later = {"until": func.greatest(pauses.c.until, add.excluded.until)}
        # With the database away, each process learns of the pause from its own next call.
        with suppress(*OUTAGES):
            async with self._db.write() as connection:
                await connection.execute(add.on_conflict_do_update(index_elements=["provider"], set_=later))

    async def follow_pauses(self) -> None:
        """Take on the pauses that other processes were asked for."""
        async with self._db.read() as connection:
            rows = await connection.execute(select(pauses, _NOW).where(pauses.c.until > _NOW))
        for provider, until, moment in rows:
            await super().pause(provider, (until - moment).total_seconds())

    async def take(self, allowance: Allowance, tokens: int) -> Settle | None:
        turn_id = await through_outages(lambda: self._reserve(allowance, tokens))

        async def settle(used: int) -> None:
            if allowance.tokens:
                with suppress(*OUTAGES):  # The reservation stands, and errs on the safe side.
                    async with self._db.write() as connection:
                        await connection.execute(update(turns).filter_by(id=turn_id).values(tokens=used))

        return settle if turn_id else None

    async def _reserve(self, allowance: Allowance, tokens: int) -> UUID | None:
        own = turns.c.account == allowance.account
        async with self._db.write() as connection:
            await connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(allowance.account))))
            await connection.execute(
                delete(turns).where(own, turns.c.at <= func.now() - timedelta(seconds=self.window))
            )
            sent = await connection.execute(select(func.count(), func.sum(turns.c.tokens)).where(own))
            requests, used = sent.one()
            if not allowance.has_room(requests, int(used or 0), tokens):
                return None
            turn_id = uuid4()
            await connection.execute(
                insert(turns).values(id=turn_id, account=allowance.account, tokens=tokens, at=_NOW)
            )
        return turn_id
